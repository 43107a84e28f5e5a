//! Keeps the crates on the floors that docs/architecture.md draws.

use std::process::Command;

/// From the bottom. A crate may depend on those of lower floors, and on others of its own.
const FLOORS: &[&[&str]] = &[
    &["core"],
    &["spec", "host"],
    &["formats", "linalg", "sparse", "codec"],
    &["cpu", "cuda"],
    &["dispatch"],
    &["ops"],
    &["graph"],
    &["onnx"],
    &["jni"],
    &["tools"],
];

/// Each pair of a folder under `rust` and one that it depends on, outside its tests.
fn dependencies() -> Vec<(String, String)> {
    let arguments = "tree --workspace --locked --offline --edges normal --depth 1 --no-dedupe";
    let mut cargo = Command::new(env!("CARGO"));
    let tree = cargo.args(arguments.split(' ')).args(["--prefix", "depth"]).output().unwrap();
    assert!(tree.status.success(), "{}", String::from_utf8_lossy(&tree.stderr));
    let (mut user, mut pairs) = (String::new(), Vec::new());
    for line in String::from_utf8(tree.stdout).unwrap().replace('\\', "/").lines() {
        let Some((_, path)) = line.rsplit_once("/rust/") else { continue };
        let folder = path.split(['/', ')']).next().unwrap().to_owned();
        if line.starts_with('0') { user = folder } else { pairs.push((user.clone(), folder)) }
    }
    assert!(pairs.contains(&("jni".into(), "ops".into())), "cargo's tree was misread");
    pairs
}

fn floor_of(folder: &str) -> usize {
    let floor = FLOORS.iter().position(|floor| floor.contains(&folder));
    floor.unwrap_or_else(|| panic!("rust/{folder} has no floor"))
}

#[test]
fn dependencies_point_down_and_only_the_dispatcher_reaches_the_devices() {
    for (user, used) in dependencies() {
        let is_allowed = match (user.as_str(), used.as_str()) {
            (user, "cuda") => matches!(user, "dispatch" | "jni"),
            (user, "cpu") => user == "dispatch",
            ("ops" | "graph", "host") => false,
            _ => floor_of(&used) <= floor_of(&user),
        };
        assert!(is_allowed, "rust/{user} depends on rust/{used}");
    }
}
