//! Writes `Native.java` from the Rust definitions, so that the two sides cannot drift.

use std::fmt::Write;
use std::path::Path;

use nd4rs_core::memory::{Intent, Storage};
use nd4rs_op::Family;

use crate::{devices, files, frame, gpus, memory, profile, random, runtime, shapes};

pub struct Method {
    pub doc: &'static [&'static str],
    pub name: &'static str,
    pub parameters: &'static [(&'static str, &'static str)],
    pub result: &'static str,
}

const JAVA_FILE: &str = "../../java/backend/src/generated/java/io/nd4rs/internal/jni/Native.java";

const PREAMBLE: &str = "\
// Generated from rust/jni by `./dev generateBindings`. Do not edit.
package io.nd4rs.internal.jni;

/** The native methods, and the constants that Java and Rust must agree on. */
public final class Native {
    static {
        NativeLibrary.install();
    }

    private Native() {}

";

fn java_type(rust: &str) -> &'static str {
    match rust.split('<').next().unwrap().trim() {
        "()" => "void",
        "bool" => "boolean",
        "i32" => "int",
        "i64" | "Handle" | "HandleMut" | "Released" => "long",
        "f32" => "float",
        "f64" => "double",
        "JString" => "String",
        "JByteArray" => "byte[]",
        "JLongArray" => "long[]",
        "JObject" => "Object",
        "JByteBuffer" => "java.nio.ByteBuffer",
        other => panic!("{other} has no Java type"),
    }
}

fn constants() -> Vec<(String, usize)> {
    let fixed = [
        ("READ", Intent::Read as usize),
        ("WRITE", Intent::Write as usize),
        ("OVERWRITE", Intent::Overwrite as usize),
        ("STALE_ON_HOST", Storage::STALE_ON_HOST.into()),
        ("FRESH_ON_DEVICE", Storage::FRESH_ON_DEVICE.into()),
        ("WATCHED", Storage::WATCHED.into()),
        ("FAMILIES", Family::ALL.len()),
    ];
    let fixed = fixed
        .iter()
        .chain(frame::WORDS)
        .chain(crate::text::WORDS)
        .chain(crate::programs::WORDS)
        .map(|&(name, value)| (name.to_owned(), value));
    fixed
        .chain(
            Family::ALL.iter().map(|&(family, name)| (format!("FAMILY_{name}"), family as usize)),
        )
        .collect()
}

fn java_source() -> String {
    let mut java = PREAMBLE.to_owned();
    for (name, value) in constants() {
        writeln!(java, "    public static final int {name} = {value};").unwrap();
    }
    for method in [
        runtime::METHODS,
        profile::METHODS,
        random::METHODS,
        crate::reclaiming::METHODS,
        memory::METHODS,
        crate::ballast::METHODS,
        crate::runs::METHODS,
        devices::METHODS,
        gpus::METHODS,
        shapes::METHODS,
        frame::METHODS,
        crate::supplied::METHODS,
        crate::text::METHODS,
        files::loaded::METHODS,
        files::reading::METHODS,
        files::safetensors::METHODS,
        crate::graphs::METHODS,
        files::writing::METHODS,
        crate::sparse::METHODS,
        crate::programs::METHODS,
    ]
    .into_iter()
    .flatten()
    {
        java += "\n    /**\n";
        method.doc.iter().for_each(|line| writeln!(java, "     *{line}").unwrap());
        let parameters: Vec<String> = method
            .parameters
            .iter()
            .map(|(name, kind)| format!("{} {name}", java_type(kind)))
            .collect();
        let (result, name) = (java_type(method.result), method.name);
        writeln!(
            java,
            "     */\n    public static native {result} {name}({});",
            parameters.join(", ")
        )
        .unwrap();
    }
    java + "}\n"
}

#[test]
fn java_declarations_are_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(JAVA_FILE);
    if std::env::var_os("ND4RS_GENERATE").is_some() {
        std::fs::write(&path, java_source()).unwrap();
    }
    let checked_in = std::fs::read_to_string(&path).unwrap();
    assert!(
        checked_in.lines().eq(java_source().lines()),
        "Native.java is out of date: run ./dev generateBindings"
    );
}
