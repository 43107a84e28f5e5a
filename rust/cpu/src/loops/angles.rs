//! Loops for the sine, the cosine and the arctangent, which vectorise, as the standard library's do
//! not. They work in DOUBLE, with no fused multiply-add, so every processor gives the same bits.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_4, SQRT_2};

use nd4rs_host::simd;
use nd4rs_spec::formulas::math;
use nd4rs_spec::number::Real;
use nd4rs_spec::number::format::{Format, polynomial};
use nd4rs_spec::{Formula, Params};

use super::{Loop, Runs};

/// Up to here, the number of quarter turns has 20 bits.
const MOST_REDUCED: f64 = (1 << 20) as f64;

/// π/2 in four parts. The first three have 33 bits, so their products with that number are exact.
const QUARTER_TURN: [f64; 4] =
    [1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21, 8.4784276603689e-32];

/// What π/4 loses as a DOUBLE.
const EIGHTH_TURN_TAIL: f64 = 3.061616997868383e-17;

/// So many elements are checked at once for one that is too large.
const PIECE: usize = 256;

/// Each formula, with its loops for FLOAT and DOUBLE.
pub(super) static LOOPS: [(&Formula, [Option<Loop>; 2]); 3] = [
    (&math::SIN, [Some(wave_loop::<f32, 0>), Some(wave_loop::<f64, 0>)]),
    (&math::COS, [Some(wave_loop::<f32, 1>), Some(wave_loop::<f64, 1>)]),
    (&math::ATAN, [Some(arctangent_loop::<f32>), Some(arctangent_loop::<f64>)]),
];

/// Taylor's coefficients of every other power from `lowest` on, of which the first is negative.
const fn alternating_series<const N: usize>(lowest: usize) -> [f64; N] {
    let (mut series, mut factorial, mut power) = ([0.0; N], 1.0, 1);
    while power < lowest + 2 * N {
        factorial *= power as f64;
        if power >= lowest && (power - lowest).is_multiple_of(2) {
            let term = (power - lowest) / 2;
            series[term] = if term.is_multiple_of(2) { -1.0 } else { 1.0 } / factorial;
        }
        power += 1;
    }
    series
}

/// The rounded a − b, and what the rounding lost.
#[inline(always)]
fn exact_difference(a: f64, b: f64) -> (f64, f64) {
    let difference = a - b;
    let b_taken = a - difference;
    (difference, (a - (difference + b_taken)) + (b_taken - b))
}

/// The sine of x plus `PHASE` quarter turns, for an x within [`MOST_REDUCED`], or NaN.
#[inline(always)]
fn wave<const PHASE: u64>(x: f64) -> f64 {
    let rounded = x * FRAC_2_PI + f64::ROUNDER;
    let [first, second, third, fourth] = QUARTER_TURN;
    let turns = rounded - f64::ROUNDER;
    let (nearly, first_loss) = exact_difference(x - turns * first, turns * second);
    let (angle, second_loss) = exact_difference(nearly, turns * third);
    let tail = first_loss + second_loss - turns * fourth;

    let square = angle * angle;
    let odd_terms = polynomial::<_, 8, false>(square, const { alternating_series(3) });
    let even_terms = polynomial::<_, 7, false>(square, const { alternating_series(4) });
    let (rough_cosine, loss) = exact_difference(1.0, 0.5 * square);
    let sine = angle + (angle * square * odd_terms + tail * rough_cosine);
    let cosine = rough_cosine + (loss - (square * square * even_terms + tail * angle));

    let quadrant = rounded.to_bits().wrapping_add(PHASE);
    let size = if quadrant & 1 == 0 { sine } else { cosine };
    let result = f64::from_bits(size.to_bits() ^ (quadrant & 2) << 62);
    // The sums above would lose the sign of a zero.
    if PHASE == 0 && x == 0.0 { x } else { result }
}

#[inline(always)]
fn arctangent(x: f64) -> f64 {
    /// Chebyshev's fit of (atan r − r) / r³ in r², to within 2e-18 for |r| ≤ tan π/8.
    const FIT: [f64; 12] = [
        -0.3333333333333333,
        0.19999999999999804,
        -0.14285714285659748,
        0.11111111105147764,
        -0.09090908753118594,
        0.07692296363979952,
        -0.066664246872465,
        0.05878926715756726,
        -0.052304374642516874,
        0.045515165635903104,
        -0.0345685906686069,
        0.01628357235648259,
    ];
    let size = x.abs();
    // The angle is turned back by the nearest number of eighths of a turn.
    let (eighths, rise, run) = if size > SQRT_2 + 1.0 {
        (2.0, -1.0, size)
    } else if size > SQRT_2 - 1.0 {
        (1.0, size - 1.0, size + 1.0)
    } else {
        (0.0, size, 1.0)
    };
    let slope = rise / run;
    let later_terms = slope * (slope * slope) * polynomial::<_, _, false>(slope * slope, FIT);
    (eighths * FRAC_PI_4 + slope + (later_terms + eighths * EIGHTH_TURN_TAIL)).copysign(x)
}

/// # Safety
/// `input` has `len` elements, and `output` is the same run or a writable one apart from it.
#[inline(always)]
unsafe fn map<T: Real>(input: *const T, output: *mut T, len: usize, function: impl Fn(f64) -> f64) {
    // SAFETY: the caller's guarantees.
    unsafe {
        simd::map(
            [input],
            [output],
            len,
            #[inline(always)]
            |[x]| [T::of(function(x.convert()))],
        )
    }
}

/// # Safety
/// The runs are an output and an input of `len` elements of `T`, the same or apart.
#[allow(clippy::redundant_closure)] // A bare function would not be compiled for the SIMD level.
unsafe fn arctangent_loop<T: Real>(runs: &Runs, len: usize, _: &Params) {
    simd::dispatch(
        #[inline(always)]
        // SAFETY: the caller's guarantees.
        || unsafe {
            map::<T>(
                runs[1].cast(),
                runs[0].cast(),
                len,
                #[inline(always)]
                |x| arctangent(x),
            )
        },
    );
}

/// # Safety
/// As for [`arctangent_loop`].
#[allow(clippy::redundant_closure)] // As there.
unsafe fn wave_loop<T: Real, const PHASE: u64>(runs: &Runs, len: usize, _: &Params) {
    let is_large = |x: T| x.abs() > T::of(MOST_REDUCED);
    for start in (0..len).step_by(PIECE) {
        let [output, input] = [0, 1].map(|run| runs[run].cast::<T>().wrapping_add(start));
        let len = PIECE.min(len - start);
        simd::dispatch(
            #[inline(always)]
            // SAFETY: the caller's guarantees, and the piece is inside both runs.
            || unsafe {
                let mut has_large = false;
                for at in 0..len {
                    has_large |= is_large(*input.add(at));
                }
                if !has_large {
                    return map(
                        input,
                        output,
                        len,
                        #[inline(always)]
                        |x| wave::<PHASE>(x),
                    );
                }
                // An element's result must not depend on its neighbours.
                for at in 0..len {
                    let x = *input.add(at);
                    let library = if PHASE == 0 { f64::sin } else { f64::cos };
                    *output.add(at) = x.through(if is_large(x) { library } else { wave::<PHASE> });
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::FRAC_PI_2;

    use super::*;

    fn samples() -> Vec<f64> {
        let by_bits = (1..f64::MAX.to_bits()).step_by(299_999_999_999_999).map(f64::from_bits);
        let even = (1..60_000).map(|step| f64::from(step) * 0.000_213);
        let near_zeros = (1..700_000).step_by(13).map(|turns| f64::from(turns) * FRAC_PI_2);
        let edges = [0.0, MOST_REDUCED, f64::MAX, f64::INFINITY, f64::NAN];
        by_bits.chain(even).chain(near_zeros).chain(edges).flat_map(|x| [x, -x]).collect()
    }

    fn results<T: Real>(run: Option<Loop>, inputs: &[T]) -> Vec<T> {
        let mut values = inputs.to_vec();
        // SAFETY: the output and the input are one run of the loop's type.
        unsafe { run.unwrap()(&[values.as_mut_ptr().cast(); _], inputs.len(), &[0.0; _]) };
        values
    }

    fn assert_accurate<T: Real>(run: Option<Loop>, oracle: fn(f64) -> f64, epsilons: f64) {
        let inputs: Vec<T> = samples().into_iter().map(T::of).collect();
        for (x, found) in inputs.iter().zip(results(run, &inputs)) {
            let (found, exact): (f64, f64) = (found.convert(), oracle(x.convert()));
            let allowed = epsilons * T::epsilon().convert::<f64>() * exact.abs();
            let is_close = (found - exact).abs() <= allowed;
            let is_right = is_close && found.is_sign_negative() == exact.is_sign_negative();
            assert!(is_right || (found.is_nan() && exact.is_nan()), "{x:?}: {found}, not {exact}");
        }
    }

    #[test]
    #[cfg_attr(miri, ignore = "too slow")]
    fn each_is_accurate_over_the_whole_range() {
        let oracles = [(f64::sin as fn(_) -> _, 1.0), (f64::cos, 1.0), (f64::atan, 2.0)];
        for ((_, [float, double]), (oracle, epsilons)) in LOOPS.into_iter().zip(oracles) {
            assert_accurate::<f32>(float, oracle, 0.501);
            assert_accurate::<f64>(double, oracle, epsilons);
        }
    }

    #[test]
    fn a_large_neighbour_changes_nothing() {
        let mut inputs: Vec<f64> = (0..40).map(|step| f64::from(step) * 1.7).collect();
        let alone = results(LOOPS[0].1[1], &inputs);
        inputs.push(1e22);
        let beside = results(LOOPS[0].1[1], &inputs);
        assert_eq!(beside[..40], alone);
        assert!((beside[40] + 0.852_200_849_767_188_8).abs() < 1e-14);
    }
}
