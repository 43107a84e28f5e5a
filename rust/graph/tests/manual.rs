//! Keeps the manual's list of operators current.
#![cfg(not(miri))]

use std::collections::BTreeMap;
use std::fmt::Write;

use nd4rs_graph::operators;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/onnx.md");
const MARKS: [&str; 2] = ["<!-- operators -->\n", "<!-- /operators -->"];

fn table() -> String {
    let mut by_letter: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    operators::all().for_each(|it| by_letter.entry(&it.name[..1]).or_default().push(it.name));
    let mut table = format!("| | {} operators |\n|---|---|\n", operators::all().count());
    for (letter, mut names) in by_letter {
        names.sort_unstable();
        assert!(names.windows(2).all(|pair| pair[0] != pair[1]), "one of {names:?} stands twice");
        writeln!(table, "| {letter} | {} |", names.join(", ")).unwrap();
    }
    table
}

#[test]
fn the_list_of_operators_is_current() {
    let page = std::fs::read_to_string(PAGE).unwrap().replace('\r', "");
    let (before, rest) = page.split_once(MARKS[0]).unwrap();
    let (listed, after) = rest.split_once(MARKS[1]).unwrap();
    if std::env::var_os("ND4RS_GENERATE").is_some() {
        return std::fs::write(PAGE, [before, MARKS[0], &table(), MARKS[1], after].concat())
            .unwrap();
    }
    assert!(listed == table(), "docs/onnx.md is out of date: run ./dev generateOperatorList");
}
