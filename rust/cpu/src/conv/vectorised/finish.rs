//! The steps of an epilogue that a kernel takes while its result is in the cache.

use nd4rs_core::walk::MAX_OPERANDS;
use nd4rs_core::{DType, Element, View};
use nd4rs_spec::number::Number;
use nd4rs_spec::{Epilogue, Params};

use super::vector::RealVector;
use crate::loops::{self, Loop};

#[derive(Clone, Copy)]
pub struct Finish<'a, T> {
    /// One for each channel of the result.
    pub bias: Option<&'a [T]>,
    activation: Option<(Loop, &'a Params)>,
}

/// Splits an epilogue into what a kernel in `computed` can do, and the passes that must follow.
/// The result has its channels on `channel_axis` of `rank`.
pub fn split<'a>(
    epilogue: &Epilogue<'a>,
    computed: DType,
    channel_axis: usize,
    rank: usize,
) -> [Epilogue<'a>; 2] {
    let is_by_channel = |bias: View| {
        let mut sides = bias.shape().iter().zip(rank - bias.rank()..);
        sides.all(|(&size, axis)| size == 1 || axis == channel_axis)
    };
    let can_start = epilogue.scale.is_none()
        && epilogue.bias.is_none_or(is_by_channel)
        && epilogue.working_type(computed) == computed;
    let can_end = epilogue.residual.is_none()
        && epilogue.activation.is_none_or(|(formula, _)| !formula.yields_bool());
    match (can_start, can_end) {
        (true, true) => [*epilogue, *Epilogue::NONE],
        (true, false) => [
            Epilogue { bias: epilogue.bias, ..*Epilogue::NONE },
            Epilogue { bias: None, ..*epilogue },
        ],
        (false, _) => [*Epilogue::NONE, *epilogue],
    }
}

impl<'a, T: Number> Finish<'a, T> {
    pub fn new(bias: Option<&'a [T]>, epilogue: &Epilogue<'a>) -> Self {
        let activation =
            epilogue.activation.map(|(formula, params)| (loops::of(formula, T::DTYPE), params));
        Self { bias, activation }
    }

    pub fn bias_of(&self, channel: usize) -> T {
        self.bias.map_or(T::ZERO, |bias| bias[channel])
    }

    /// The biases of `count` channels from `first`, which are `step` apart.
    ///
    /// # Safety
    /// The processor has `V`, which has at least `count` lanes.
    #[inline(always)]
    pub unsafe fn biases<V>(&self, first: usize, step: usize, count: usize) -> V
    where
        V: RealVector<Element = T>,
    {
        let mut lanes = [T::ZERO; 16];
        for (lane, bias) in lanes[..count].iter_mut().enumerate() {
            *bias = self.bias_of(first + lane * step);
        }
        // SAFETY: the caller's guarantee, and no vector has more lanes than the array.
        unsafe { V::load(lanes.as_ptr()) }
    }

    pub fn has_activation(&self) -> bool {
        self.activation.is_some()
    }

    /// # Safety
    /// The run is writable, and no other thread uses it.
    #[inline]
    pub unsafe fn activate(&self, run: *mut T, len: usize)
    where
        T: Element,
    {
        if let Some((activation, params)) = self.activation {
            // SAFETY: the caller's guarantees; the loop's output and input are the same run.
            unsafe { activation(&[run.cast(); MAX_OPERANDS], len, params) }
        }
    }
}
