//! Answers as the benchmark's Java worker does. Its work is `copy BYTES`, which reads and writes so
//! many bytes in all, or `FLOAT COUNT` or `DOUBLE COUNT`, which do so many fused multiply-adds in
//! registers. Every core has an equal share of its own, and none waits for another, so this is a
//! bound that no op need reach.

use std::hint::black_box;
use std::thread;
use std::time::{Duration, Instant};

use pulp::{Arch, Simd, WithSimd};

/// Enough independent sums to hide the latency of two FMA units, and few enough for 16 registers.
const CHAINS: usize = 12;
const ROUNDS: usize = 10_000;

/// Evaluates to the number of multiply-adds that it did.
struct Multiplying {
    is_double: bool,
}

impl WithSimd for Multiplying {
    type Output = usize;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> usize {
        macro_rules! chains {
            ($splat:ident, $fused:ident, $element:ty) => {{
                let (factor, term) = (simd.$splat(black_box(0.5)), simd.$splat(black_box(1.0)));
                let mut sums = black_box([term; CHAINS]);
                for _ in 0..ROUNDS {
                    for sum in &mut sums {
                        *sum = simd.$fused(*sum, factor, term);
                    }
                }
                ROUNDS * size_of_val(&black_box(sums)) / size_of::<$element>()
            }};
        }
        if self.is_double {
            chains!(splat_f64s, mul_add_e_f64s, f64)
        } else {
            chains!(splat_f32s, mul_add_e_f32s, f32)
        }
    }
}

/// Repeats `step` for `duration`, and returns the amount that it does in a nanosecond.
fn rate(duration: Duration, mut step: impl FnMut() -> usize) -> f64 {
    step();
    let (start, mut amount) = (Instant::now(), 0);
    while start.elapsed() < duration {
        amount += step();
    }
    amount as f64 / start.elapsed().as_nanos() as f64
}

fn rate_of_one_core(kind: &str, share: usize, duration: Duration) -> f64 {
    if kind != "copy" {
        return rate(duration, || {
            Arch::new().dispatch(Multiplying { is_double: kind == "DOUBLE" })
        });
    }
    let (source, mut target) = (vec![1_u8; share / 2], vec![2_u8; share / 2]);
    rate(duration, || {
        black_box(&mut target).copy_from_slice(black_box(&source));
        share
    })
}

fn nanoseconds(kind: &str, amount: usize, duration: Duration) -> f64 {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let total: f64 = thread::scope(|scope| {
        let start = |_| scope.spawn(|| rate_of_one_core(kind, amount / cores, duration));
        let threads: Vec<_> = (0..cores).map(start).collect();
        threads.into_iter().map(|thread| thread.join().expect("a measurement does not panic")).sum()
    });
    amount as f64 / total
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut kind, mut amount) = (String::new(), 0);
    for line in std::io::stdin().lines() {
        let reply = match line?.split(' ').collect::<Vec<_>>()[..] {
            ["work", next, size] => {
                (kind, amount) = (next.to_owned(), size.parse()?);
                1.0
            }
            ["time", millis] => nanoseconds(&kind, amount, Duration::from_millis(millis.parse()?)),
            ref other => return Err(format!("no such request: {other:?}").into()),
        };
        println!("reply {reply}");
    }
    Ok(())
}
