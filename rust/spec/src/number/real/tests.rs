use super::exponentials::exponential_of_negative as of_negative;
use super::*;

fn sigmoid(x: f64) -> f64 {
    x.min(0.0).exp() / (1.0 + (-x.abs()).exp())
}

/// libm's gives numbers for some large negative ones.
fn acosh(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}

fn softplus(x: f64) -> f64 {
    (if x < 0.0 { 0.0 } else { x }) + (-x.abs()).exp().ln_1p()
}

/// A name, our function, its oracle, and the relative error that it may have, in epsilons.
type Function<T> = (&'static str, fn(T) -> T, fn(f64) -> f64, f64);

fn functions<T: Real>() -> [Function<T>; 16] {
    [
        ("exp", T::exponential, f64::exp, 1.0),
        ("fused exp", exponentials::exponential::<T, true>, f64::exp, 1.0),
        ("fused exp of -|x|", |x| of_negative::<T, true>(-x.abs()), |x| (-x.abs()).exp(), 1.0),
        ("fused sigmoid", exponentials::sigmoid::<T, true>, sigmoid, 2.5),
        ("fused tanh", exponentials::hyperbolic_tangent::<T, true>, f64::tanh, 2.5),
        ("expm1", T::exponential_m1, f64::exp_m1, 2.0),
        ("sigmoid", T::sigmoid, sigmoid, 2.5),
        ("tanh", T::hyperbolic_tangent, f64::tanh, 2.5),
        ("log", T::logarithm, f64::ln, 1.0),
        ("log1p", T::logarithm_1p, f64::ln_1p, 1.0),
        ("softplus", T::softplus, softplus, 2.5),
        ("asinh", T::inverse_sinh, libm::asinh, 2.0),
        ("acosh", T::inverse_cosh, acosh, 2.0),
        ("atanh", T::inverse_tanh, libm::atanh, 2.0),
        ("erf", T::error_function, libm::erf, 2.0),
        ("erfc", T::complementary_error_function, libm::erfc, 1.0),
    ]
}

/// An error in a subnormal result is measured against the least normal number.
fn assert_accurate<T: Real>(sizes: impl Iterator<Item = T> + Clone) {
    let [epsilon, least] = [T::epsilon(), T::min_positive_value()].map(Element::to_f64);
    let edges = [T::ZERO, T::ONE, T::max_value(), T::infinity(), T::nan()];
    for (name, ours, oracle, epsilons) in functions::<T>() {
        for x in sizes.clone().chain(edges).flat_map(|size| [size, -size]) {
            let (found, exact) = (ours(x), oracle(Element::to_f64(x)));
            let is_right = if T::of(exact).is_finite() {
                let error = (Element::to_f64(found) - exact).abs() / exact.abs().max(least);
                error <= epsilons * epsilon && found.is_sign_negative() == exact.is_sign_negative()
            } else {
                found == T::of(exact) || (found.is_nan() && exact.is_nan())
            };
            assert!(is_right, "{name}({x:?}) is {exact:?}, not {found:?}");
        }
    }
}

/// Evenly spaced up to where exp overflows, since spacing by bits leaves few in that range.
fn moderate_sizes() -> impl Iterator<Item = f64> + Clone {
    (1..20_000).map(|step| f64::from(step) * 0.000_213).flat_map(|size| [size, size * 176.0])
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn float_functions_are_accurate_over_the_whole_range() {
    let by_bits = (1..f32::MAX.to_bits()).step_by(40_993).map(f32::from_bits);
    assert_accurate(by_bits.chain(moderate_sizes().map(|size| size as f32)));
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn double_functions_are_accurate_over_the_whole_range() {
    let by_bits = (1..f64::MAX.to_bits()).step_by(299_999_999_999_999).map(f64::from_bits);
    assert_accurate(by_bits.chain(moderate_sizes()));
}

#[test]
fn limits_are_reached_exactly() {
    assert_eq!([0.0_f32, 1.0].map(f32::logarithm), [f32::NEG_INFINITY, 0.0]);
    assert_eq!([-5.0_f32, 0.0, 5.0].map(f32::error_function), [-1.0, 0.0, 1.0]);
    assert_eq!([-20.0_f32, 0.0, 20.0].map(f32::complementary_error_function), [2.0, 1.0, 0.0]);
    assert_eq!([-1e30_f32, 0.0].map(of_negative::<f32, false>), [0.0, 1.0]);
    assert_eq!((-30.0_f32).exponential_m1(), -1.0);
}
