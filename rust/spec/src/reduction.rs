//! Reductions along any axes. Each is an elementwise map, one of four folds, and a last step on the
//! result.

use nd4rs_core::{DType, View};

use crate::formulas::arithmetic::{ABS, SQUARE, SQUARED_DIFFERENCE};
use crate::formulas::norm::{LASTING_SQUARE, LASTING_SQUARED_GAP};
use crate::formulas::totals::{
    CORRECTED_MEAN, MEAN, MEAN_OR_MINUS_ROOT, ROOT, ROOT_OF_CORRECTED_MEAN, ROOT_OF_MEAN,
};
use crate::{Formula, Params, shared_type};

#[repr(i64)]
#[derive(Clone, Copy)]
pub enum Fold {
    Sum,
    Product,
    Max,
    Min,
}

#[derive(Clone, Copy)]
pub struct Reduction {
    /// Applied to the inputs first. A test counts as 0 or 1.
    pub map: Option<&'static Formula>,
    pub fold: Fold,
    /// One of [`crate::formulas::totals`]. With this, integers are computed as DOUBLE, unless the
    /// map is a test.
    pub finish: Option<&'static Formula>,
}

/// What a sum adds up of each element, or of its gap from a second operand.
#[repr(i64)]
#[derive(Clone, Copy)]
pub enum Term {
    Value,
    Magnitude,
    Square,
}

/// Describes a sum that must be done again if it overflows, or, if its root is taken, if it
/// vanishes.
#[derive(Clone, Copy)]
pub struct Rescue {
    pub term: Term,
    pub is_rooted: bool,
}

/// A reduction of the axes of `inputs[0]` that `reduced` marks. Other inputs broadcast to the
/// first. The output has one element for each index of the other axes, with the reduced ones either
/// left out or of size one.
#[derive(Clone, Copy)]
pub struct Reduce<'a> {
    pub reduction: Reduction,
    pub rescue: Option<Rescue>,
    /// The type that the map works in.
    pub computed: DType,
    pub params: &'a Params,
    pub inputs: &'a [View<'a>],
    pub reduced: &'a [bool],
}

impl Reduction {
    pub const SUM: Self = Self { map: None, fold: Fold::Sum, finish: None };

    #[inline]
    pub fn is_of_test(self) -> bool {
        self.map.is_some_and(Formula::yields_bool)
    }

    /// This reduction of some arrays, working in the type that they share.
    #[inline]
    pub fn of<'a>(
        self,
        inputs: &'a [View<'a>],
        reduced: &'a [bool],
        params: &'a Params,
    ) -> Reduce<'a> {
        let is_real = self.finish.is_some() && !self.is_of_test();
        let shared = match shared_type(inputs) {
            shared if is_real => shared.real(),
            DType::I32 => DType::I64,
            shared => shared,
        };
        self.working_in(shared, inputs, reduced, params)
    }

    /// As [`Self::of`], working in `shared`.
    #[inline]
    pub fn working_in<'a>(
        mut self,
        shared: DType,
        inputs: &'a [View<'a>],
        reduced: &'a [bool],
        mut params: &'a Params,
    ) -> Reduce<'a> {
        let rescue = rescue_of(self);
        if rescue.is_some_and(|rescue| rescue.is_rooted) {
            // These squares sum to zero only if all are zero, so lanes of zeros need no second
            // pass.
            let is_of_gap = self.map != Some(&SQUARE);
            self.map = Some(if is_of_gap { &LASTING_SQUARED_GAP } else { &LASTING_SQUARE });
            params = if shared == DType::F32 {
                &[f32::MIN_POSITIVE as f64; _]
            } else {
                &[f64::MIN_POSITIVE; _]
            };
        }
        assert_eq!(inputs.len(), self.map.map_or(1, Formula::inputs));
        let computed = self.map.map_or(shared, |formula| formula.computed(shared));
        Reduce { reduction: self, rescue, computed, params, inputs, reduced }
    }
}

/// How to rescue a reduction whose last step can bring a total back into range.
#[inline]
fn rescue_of(Reduction { map, fold, finish }: Reduction) -> Option<Rescue> {
    let is_rooted = finish == Some(&ROOT)
        || finish == Some(&ROOT_OF_MEAN)
        || finish == Some(&ROOT_OF_CORRECTED_MEAN);
    let is_mean = finish == Some(&MEAN)
        || finish == Some(&CORRECTED_MEAN)
        || finish == Some(&MEAN_OR_MINUS_ROOT);
    if !matches!(fold, Fold::Sum) || !(is_rooted || is_mean) {
        return None;
    }
    let term = match map {
        _ if map == Some(&SQUARE) || map == Some(&SQUARED_DIFFERENCE) => Term::Square,
        _ if is_rooted => return None,
        None => Term::Value,
        _ if map == Some(&ABS) => Term::Magnitude,
        _ => return None,
    };
    Some(Rescue { term, is_rooted })
}
