//! All the calls of one op, in a process that may die of them.

use std::alloc::{GlobalAlloc, Layout, System};
use std::collections::HashSet;
use std::sync::mpsc::{self, RecvTimeoutError::Timeout};
use std::time::Duration;

use nd4rs_core::{DType, Result};
use nd4rs_op::{Behaviour, Call, Op, Spec};

use crate::plan::{Array, Plan};
use crate::spoil::Spoiler;
use crate::trial::{self, Ending};

const MEMORY_LIMIT: usize = 64 << 20;
const LONGEST_CALL: Duration = Duration::from_secs(20);

/// Rust aborts if a list cannot be allocated, so no argument may ask for a long one without asking
/// the limit first.
struct Frugal;

// SAFETY: it only refuses some requests, and passes the others on.
unsafe impl GlobalAlloc for Frugal {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > 4 * MEMORY_LIMIT {
            std::ptr::null_mut()
        } else {
            // SAFETY: the caller's guarantee.
            unsafe { System.alloc(layout) }
        }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: the caller's guarantee.
        unsafe { System.dealloc(start, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Frugal = Frugal;

/// Writes one element past its output, to show that a sanitizer would see that.
pub static PLANTED: Op = Op::internal("planted_overrun", &Overrun);

struct Overrun;

impl Behaviour for Overrun {
    fn plan<'a>(&'a self, _: Call<'a>) -> Result<nd4rs_op::Plan<'a>> {
        nd4rs_op::Plan::one(Spec::new(DType::F32, &[20_000]), |_, output| {
            // SAFETY: none, on purpose. It runs only under the sanitizer.
            unsafe { output.first().add(output.len() * output.dtype().width()).write_volatile(0) };
            Ok(())
        })
    }
}

/// Gives the first handles, which the samples of sparse ops name, to matrices in both formats.
fn hold_sparse_matrices() {
    let op = nd4rs_ops::all()
        .iter()
        .find(|op| op.name == "sparse_of_dense")
        .expect("there is such an op");
    for handle in 1..=6 {
        let inputs = vec![Array::new(DType::F32, &[4, 4], &[1.0, 0.0, 2.0])];
        trial::run(
            op,
            &mut Plan { inputs, flags: vec![(handle + 1) % 2], ..Plan::default() },
            |_| {},
        );
    }
}

/// Prints each distinct fault, and last the numbers of results and of refusals. If `is_traced`,
/// each call goes to standard error before it runs.
pub fn run(op: &Op, samples: &[Plan], calls: usize, seed: u64, is_traced: bool) {
    nd4rs_core::memory::set_limit(MEMORY_LIMIT);
    nd4rs_dispatch::Host::set_default_threads(2);
    std::panic::set_hook(Box::new(|panic| {
        println!("note {}", panic.location().map_or(String::new(), ToString::to_string))
    }));
    hold_sparse_matrices();
    let (progress, watched) = mpsc::channel();
    std::thread::spawn(move || {
        if std::iter::repeat_with(|| watched.recv_timeout(LONGEST_CALL)).find_map(Result::err)
            == Some(Timeout)
        {
            eprintln!("the call took over {LONGEST_CALL:?}");
            std::process::exit(1);
        }
    });
    let trace = |plan: &Plan| {
        if is_traced {
            eprintln!("call {plan:?}");
        }
    };
    let mut spoiler = Spoiler(fastrand::Rng::with_seed(seed));
    let (mut results, mut refusals, mut faults) = (0, 0, HashSet::new());
    // Calls that were too large to try do not count.
    while results + refusals < calls {
        progress.send(()).expect("the watcher outlives the calls");
        let mut plan = spoiler.0.choice(samples).cloned().unwrap_or_default();
        spoiler.inputs_and_arguments(&mut plan);
        trace(&plan);
        let finish = |plan: &mut Plan| {
            spoiler.outputs(plan);
            trace(plan);
        };
        match trial::run(op, &mut plan, finish) {
            Ending::Result => results += 1,
            Ending::Refusal => refusals += 1,
            Ending::TooLargeToTry => {}
            Ending::Fault(fault) => {
                refusals += 1;
                let kind: String = fault
                    .rsplit("):")
                    .next()
                    .unwrap_or_default()
                    .chars()
                    .filter(|c| c.is_alphabetic())
                    .collect();
                if faults.insert(kind) {
                    println!("fault {fault}\nnote {plan:?}");
                }
            }
        }
    }
    println!("{results} {refusals}");
}
