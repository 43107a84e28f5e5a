//! Special functions. Outside its domain each gives NaN.

use nd4rs_core::Element;
use statrs::function::gamma::{checked_gamma_lr, checked_gamma_ur};

use super::Subject;
use crate::formula::formulas;

const SUBJECT: Subject = Subject::Special;

formulas!(
    pub static ERF: Real = |[x]| x.error_function();
    pub static ERFC: Real = |[x]| x.complementary_error_function();
    /// The regularised incomplete gamma functions P and Q.
    pub static LOWER_GAMMA: Real =
        |[a, x]| x.through(|x| incomplete_gamma(Element::to_f64(a), x, false));
    pub static UPPER_GAMMA: Real =
        |[a, x]| x.through(|x| incomplete_gamma(Element::to_f64(a), x, true));
);

/// The series need about √a terms, so a shape past this would seem to hang.
const LARGEST_GAMMA_SHAPE: f64 = 1e10;

fn incomplete_gamma(a: f64, x: f64, is_upper: bool) -> f64 {
    if !(a > 0.0 && a <= LARGEST_GAMMA_SHAPE) {
        f64::NAN
    } else if x == 0.0 || x == f64::INFINITY {
        f64::from((x == 0.0) == is_upper)
    } else {
        if is_upper { checked_gamma_ur(a, x) } else { checked_gamma_lr(a, x) }.unwrap_or(f64::NAN)
    }
}
