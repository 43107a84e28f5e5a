//! A convolution's integer arguments: the window's, then one that is 1 for channels last, then the
//! weights' format.

use nd4rs_core::{Dims, Layout, Order, Result, View, ensure, invalid};
use nd4rs_spec::{Channels, Conv, Grouping};

use super::window::{AxisSettings, Padding, slides_over};
use crate::channels::{Images, ensure_float};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Of this many dimensions.
    Plain(usize),
    Transposed(usize),
    Depthwise,
}

pub struct Settings {
    kind: Kind,
    format: Channels,
    axes: Vec<AxisSettings>,
    weight_axes: Dims,
    /// For each channel, if the convolution is depthwise.
    filters: usize,
    channels: usize,
}

impl Settings {
    /// A kernel's side that is not positive stands for that of the weights.
    pub fn new(kind: Kind, ints: &[i64], weights: View) -> Result<Self> {
        let (dimensions, modes): (usize, &[Padding]) = match kind {
            Kind::Plain(dimensions @ (1 | 2)) => (dimensions, &[Padding::Same, Padding::Causal]),
            Kind::Plain(dimensions) | Kind::Transposed(dimensions) => {
                (dimensions, &[Padding::Same])
            }
            Kind::Depthwise => (2, &[Padding::Same]),
        };
        ensure_float("weights", weights)?;
        ensure!(weights.rank() == dimensions + 2, "the weights must have rank {}", dimensions + 2);
        let after_window =
            |index: usize| ints.get(4 * dimensions + 1 + index).copied().unwrap_or(0);
        let (filter_axis, channel_axis, kernel_axis) = match after_window(1) {
            0 => (dimensions + 1, dimensions, 0),
            1 => (0, 1, 2),
            2 => (0, dimensions + 1, 1),
            other => return Err(invalid!("the weights' format is {other}, but must be 0, 1 or 2")),
        };
        let shape = weights.shape();
        let mut ints = ints.to_vec();
        for (given, &side) in ints.iter_mut().zip(&shape[kernel_axis..][..dimensions]) {
            ensure!(
                *given <= 0 || *given == side as i64,
                "a side of the kernel is {given}, but the weights' is {side}"
            );
            *given = side as i64;
        }
        let kernel_axes = kernel_axis..kernel_axis + dimensions;
        Ok(Self {
            kind,
            format: Channels::last_if(after_window(0) != 0),
            axes: AxisSettings::for_each_axis(&ints, dimensions, modes)?,
            weight_axes: [filter_axis, channel_axis].into_iter().chain(kernel_axes).collect(),
            filters: shape[filter_axis],
            channels: shape[channel_axis],
        })
    }

    /// `formats` are the two arguments that follow a window's.
    pub fn pointwise(formats: &[i64], weights: View) -> Result<Self> {
        let (kernel, stride, dilation) = ([1, 1], [1, 1], [1, 1]);
        let (padding, valid_mode) = ([0, 0], [0]);
        let ints = [&kernel[..], &stride, &padding, &dilation, &valid_mode, formats].concat();
        Self::new(Kind::Plain(2), &ints, weights)
    }

    pub fn is_transposed(&self) -> bool {
        matches!(self.kind, Kind::Transposed(_))
    }

    /// The convolution of an op whose input has this shape. A transposed op's input is that
    /// convolution's result.
    pub fn for_input(self, shape: &[usize]) -> Result<Conv> {
        let is_transposed = self.is_transposed();
        let mut images = Images::new(self.format, shape, self.axes.len())?;
        let channels = if is_transposed { self.filters } else { self.channels };
        ensure!(
            images.channels == channels,
            "the input has {} channels, but the weights take {channels}",
            images.channels
        );
        if is_transposed {
            for (side, axis) in images.sides.iter_mut().zip(&self.axes) {
                *side = axis.transposed_side(*side)?;
            }
            Layout::dense(&images.sides, Order::RowMajor)?;
        }
        let is_depthwise = self.kind == Kind::Depthwise;
        let conv = Conv {
            format: self.format,
            slides: slides_over(&self.axes, &images.sides)?,
            examples: images.examples,
            channels: self.channels,
            filters: if is_depthwise { self.filters * self.channels } else { self.filters },
            grouping: if is_depthwise { Grouping::Depthwise } else { Grouping::Groups(1) },
            weight_axes: self.weight_axes,
        };
        Layout::dense(&conv.result_shape(), Order::RowMajor)?;
        Ok(conv)
    }
}
