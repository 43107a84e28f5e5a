//! Loops for the commonest costly formulas that take fused multiply-adds where there are any. A
//! formula's own definition cannot, since one body serves every instruction set.

use nd4rs_host::simd;
use nd4rs_spec::Formula;
use nd4rs_spec::formulas::{activation, math, special};
use nd4rs_spec::number::exponentials::{error_function, exponential, hyperbolic_tangent, sigmoid};

use super::Loop;

macro_rules! fused_loop {
    ($T:ty, $fused:expr, $plain:expr) => {
        Some(|runs, len, _| {
            let (output, input) = (runs[0].cast::<$T>(), runs[1].cast_const().cast::<$T>());
            simd::dispatch_with_fma(
                #[inline(always)]
                move |has_fma| {
                    // SAFETY: a loop's caller gives an output and an input of this type and length.
                    unsafe {
                        simd::map(
                            [input],
                            [output],
                            len,
                            #[inline(always)]
                            |[x]| [if has_fma { $fused(x) } else { $plain(x) }],
                        )
                    }
                },
            )
        })
    };
    ($function:ident) => {
        [
            fused_loop!(f32, $function::<_, true>, $function::<_, false>),
            fused_loop!(f64, $function::<_, true>, $function::<_, false>),
        ]
    };
}

/// Each formula, with its loops for FLOAT and DOUBLE.
pub(super) static LOOPS: [(&Formula, [Option<Loop>; 2]); 5] = [
    (&math::EXP, fused_loop!(exponential)),
    (&activation::SIGMOID, fused_loop!(sigmoid)),
    (&activation::TANH, fused_loop!(hyperbolic_tangent)),
    (&special::ERF, [fused_loop!(f32, error_function::<true>, error_function::<false>), None]),
    (&activation::EXACT_GELU, [fused_loop!(f32, exact_gelu::<true>, exact_gelu::<false>), None]),
];

#[inline(always)]
fn exact_gelu<const FUSED: bool>(x: f32) -> f32 {
    0.5 * x * (1.0 + error_function::<FUSED>(x * std::f32::consts::FRAC_1_SQRT_2))
}
