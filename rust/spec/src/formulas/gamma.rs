//! The gamma function's kin, which work in DOUBLE. Outside its domain each gives NaN.

use statrs::function::beta::checked_beta_reg;

use super::Subject;
use crate::formula::formulas;

const SUBJECT: Subject = Subject::Gamma;

formulas!(
    pub static LOG_GAMMA: Real = |[x]| x.through(libm::lgamma);
    pub static DIGAMMA: Real = |[x]| x.through(digamma);
    pub static POLYGAMMA: Real = |[order, x]| x.through(|x| polygamma(order.convert(), x));
    /// Hurwitz's: the sum of (q + k)⁻ˢ over k = 0, 1, 2 and so on.
    pub static ZETA: Real = |[s, q]| s.through(|s| zeta(s, q.convert()));
    /// The regularised incomplete beta function.
    pub static INCOMPLETE_BETA: Real = |[a, b, x]| {
        x.through(|x| checked_beta_reg(a.convert(), b.convert(), x).unwrap_or(f64::NAN))
    };
);

/// statrs ends the continued fraction of [`INCOMPLETE_BETA`] after 140 terms, too few once both
/// shapes are past this.
pub const LARGEST_BETA_SHAPE: f64 = 5e4;

/// The poles count as +∞, as on nd4j-native.
fn digamma(x: f64) -> f64 {
    if x <= 0.0 && x.fract() == 0.0 { f64::INFINITY } else { statrs::function::gamma::digamma(x) }
}

fn polygamma(order: f64, x: f64) -> f64 {
    if order == 0.0 {
        return digamma(x);
    }
    let sign = if order % 2.0 == 1.0 { 1.0 } else { -1.0 };
    // The factorial and the power meet as logarithms, since either may overflow alone.
    let size = (libm::lgamma(order + 1.0) - (order + 1.0) * x.ln()).exp();
    if order.fract() == 0.0 { sign * size * zeta_over_first_term(order + 1.0, x) } else { f64::NAN }
}

fn zeta(s: f64, q: f64) -> f64 {
    q.powf(-s) * zeta_over_first_term(s, q)
}

/// Adds a few terms, and estimates the rest by the Euler–Maclaurin formula.
fn zeta_over_first_term(s: f64, q: f64) -> f64 {
    const ADDED: u8 = 12;
    const EVEN_BERNOULLI_NUMBERS: [f64; 7] =
        [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0, 7.0 / 6.0];
    if !(s > 1.0 && q > 0.0) {
        return f64::NAN;
    }
    let term = |k: u8| (-s * (f64::from(k) / q).ln_1p()).exp();
    let added = 1.0 + (1..ADDED).map(term).sum::<f64>();
    if term(ADDED) == 0.0 || q == f64::INFINITY {
        return added;
    }
    let start = q + f64::from(ADDED);
    let (mut rest, mut weight, mut order) = (start / (s - 1.0) + 0.5, s / (2.0 * start), 2.0);
    for bernoulli in EVEN_BERNOULLI_NUMBERS {
        rest += bernoulli * weight;
        weight *= (s + order - 1.0) / start * (s + order) / start / ((order + 1.0) * (order + 2.0));
        order += 2.0;
    }
    added + term(ADDED) * rest
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    fn assert_near(got: f64, expected: f64) {
        assert!((got / expected - 1.0).abs() < 1e-12, "{got} is not {expected}");
    }

    #[test]
    fn zeta_and_polygamma_have_their_closed_forms() {
        assert_near(zeta(2.0, 1.0), PI * PI / 6.0);
        assert_near(zeta(4.0, 0.5), PI.powi(4) / 6.0);
        assert_near(polygamma(1.0, 0.5), PI * PI / 2.0);
        assert_near(polygamma(3.0, 1.0), PI.powi(4) / 15.0);
        assert!(polygamma(1.5, 1.0).is_nan() && zeta(1.0, 1.0).is_nan());
        assert_eq!([zeta(1e300, 1.0), zeta(2.0, f64::INFINITY)], [1.0, 0.0]);
    }

    #[test]
    fn zeta_loses_one_term_when_q_grows_by_one() {
        for (s, q) in [1.001, 2.5, 9.0, 40.0, 120.0]
            .into_iter()
            .flat_map(|s| [0.1_f64, 1.0, 17.0, 150.0].map(|q| (s, q)))
        {
            assert_near(q.powf(-s) + zeta(s, q + 1.0), zeta(s, q));
        }
    }

    #[test]
    fn the_incomplete_beta_function_converges_up_to_its_limit() {
        let middle = checked_beta_reg(LARGEST_BETA_SHAPE, LARGEST_BETA_SHAPE, 0.5).unwrap();
        assert!((middle - 0.5).abs() < 1e-8, "{middle}");
    }
}
