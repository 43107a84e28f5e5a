//! `nd4rs-hostile SAMPLES CALLS [SEED [OP...]]` spoils the sound calls in a file of samples, and
//! makes at least this many calls over all ops, or over those named. It fails on a panic, a crash,
//! a hang, a write outside the outputs, a refused call that changed an array, or an op whose calls
//! were all refused.
//!
//! `nd4rs-hostile --overrun` is for a sanitizer to catch.

mod buffer;
mod campaign;
mod plan;
mod spoil;
mod trial;

use std::collections::BTreeSet;
use std::process::{Command, ExitCode, Output};
use std::sync::Mutex;

use plan::Plan;

const TRACE: &str = "trace";

#[derive(Default)]
struct Tally {
    results: usize,
    refusals: usize,
    faulty_ops: usize,
}

fn number<T: std::str::FromStr>(word: &str) -> T {
    word.parse().unwrap_or_else(|_| panic!("{word} is not a number"))
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--overrun"] => drop(trial::run(&campaign::PLANTED, &mut Plan::default(), |_| {})),
        ["--child", file, calls, seed, id, mode] => {
            let text = std::fs::read_to_string(file).expect("the samples can be read");
            let prefix = format!("{id} ");
            let samples: Vec<Plan> = text
                .lines()
                .filter_map(|line| line.strip_prefix(&prefix))
                .map(Plan::of_sample)
                .collect();
            let seed = number::<u64>(seed) << 16 | number::<u64>(id);
            campaign::run(
                nd4rs_ops::all()[number::<usize>(id)],
                &samples,
                number(calls),
                seed,
                mode == TRACE,
            );
        }
        [file, calls] => return try_ops(file, number(calls), "0", &[]),
        [file, calls, seed, ref names @ ..] => return try_ops(file, number(calls), seed, names),
        _ => panic!("give a file of samples and a number of calls"),
    }
    ExitCode::SUCCESS
}

fn try_ops(file: &str, calls: usize, seed: &str, names: &[&str]) -> ExitCode {
    let ops = nd4rs_ops::all();
    let is_chosen =
        |name: &str| name != "self_test_panic" && (names.is_empty() || names.contains(&name));
    let ids: Vec<usize> = (0..ops.len()).filter(|&id| is_chosen(ops[id].name)).collect();
    let calls_each = calls.div_ceil(ids.len()).to_string();
    let (waiting, tally) = (Mutex::new(ids.iter()), Mutex::new(Tally::default()));
    let work = || {
        for &id in std::iter::from_fn(|| waiting.lock().unwrap().next()) {
            let child = |mode: &str| {
                let mut command =
                    Command::new(std::env::current_exe().expect("this program has a path"));
                command
                    .args(["--child", file, &calls_each, seed, &id.to_string(), mode])
                    .output()
                    .expect("it can start")
            };
            let output = child("");
            let (counts, faults) = if output.status.success() {
                read(&output)
            } else {
                ([0; 2], last_words(&child(TRACE)))
            };
            let name = ops[id].name;
            // SameDiff runs these in Java, and their rows only describe them.
            let is_unreached =
                counts[0] == 0 && !name.ends_with("_list") && !["Switch", "invoke"].contains(&name);
            let mut tally = tally.lock().unwrap();
            tally.results += counts[0];
            tally.refusals += counts[1];
            if is_unreached || !faults.is_empty() {
                tally.faulty_ops += 1;
                println!(
                    "{name}: {}",
                    if faults.is_empty() { "every call was refused" } else { &faults }
                );
            }
        }
    };
    std::thread::scope(|scope| {
        (0..std::thread::available_parallelism().map_or(1, usize::from))
            .for_each(|_| drop(scope.spawn(work)))
    });
    let Tally { results, refusals, faulty_ops } = tally.into_inner().unwrap();
    println!(
        "{} ops, {results} results, {refusals} refusals, {faulty_ops} ops at fault",
        ids.len()
    );
    if faulty_ops == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Returns the counts of a child that lived, and its faults.
fn read(output: &Output) -> ([usize; 2], String) {
    let text = String::from_utf8_lossy(&output.stdout);
    let mut lines: Vec<&str> = text.lines().collect();
    let (results, refusals) =
        lines.pop().and_then(|last| last.split_once(' ')).expect("a child ends with its counts");
    let mut seen = BTreeSet::new();
    // Some ops print too.
    lines.retain(|line| {
        (line.starts_with("fault ") || line.starts_with("note ")) && seen.insert(*line)
    });
    ([number(results), number(refusals)], lines.join("\n    "))
}

/// The last call of a traced child that died, and what followed it.
fn last_words(output: &Output) -> String {
    let text = String::from_utf8_lossy(&output.stderr);
    format!("{}\n    {}", output.status, text[text.rfind("call Plan").unwrap_or(0)..].trim_end())
}
