//! A window's geometry, from an op's integer arguments.

use nd4rs_core::{Result, ensure, invalid, unsupported};
use nd4rs_spec::Slide;

/// ND4J's own settings are ints. The bound also keeps every product of two of them inside `isize`.
const LARGEST_SETTING: i64 = i32::MAX as i64;

pub fn setting(name: &str, value: i64, least: i64) -> Result<usize> {
    ensure!(
        (least..=LARGEST_SETTING).contains(&value),
        "the {name} is {value}, but must be an int of {least} or more"
    );
    Ok(value as usize)
}

/// In all modes but the first, there is a window for each stride that starts inside the image.
#[derive(Clone, Copy, PartialEq)]
pub enum Padding {
    /// The given padding at both ends, and as many windows as fit.
    Valid,
    /// The caller has worked out the padding.
    SameAsGiven,
    /// Split evenly, with the odd element at the far end. Windows that do not cover the image are
    /// centred too.
    Same,
    /// TensorFlow's rule: as [`Self::Same`], but the first window never starts inside the image.
    SameFromEdge,
    /// All at the near end, so that no window sees a later element than its own.
    Causal,
}

impl Padding {
    /// The mode with this number. `others` are an op's modes from 1 on.
    pub fn numbered(mode: i64, others: &[Self]) -> Result<Self> {
        let modes = [&[Self::Valid], others].concat();
        let known = usize::try_from(mode).ok().and_then(|mode| modes.get(mode));
        known.copied().ok_or_else(|| unsupported!("padding mode {mode} for this op"))
    }
}

/// An op's arguments for one axis, not yet checked.
pub struct AxisArguments {
    pub kernel: i64,
    pub stride: i64,
    pub padding: i64,
    pub dilation: i64,
}

/// How a window slides along one axis, whatever its length.
#[derive(Clone, Copy)]
pub struct AxisSettings {
    kernel: usize,
    stride: usize,
    padding: usize,
    dilation: usize,
    mode: Padding,
}

impl AxisSettings {
    pub fn new(arguments: AxisArguments, mode: Padding) -> Result<Self> {
        let AxisArguments { kernel, stride, padding, dilation } = arguments;
        let is_given = matches!(mode, Padding::Valid | Padding::SameAsGiven);
        Ok(Self {
            kernel: setting("kernel", kernel, 1)?,
            stride: setting("stride", stride, 1)?,
            padding: if is_given { setting("padding", padding, 0)? } else { 0 },
            dilation: setting("dilation", dilation, 1)?,
            mode,
        })
    }

    /// From the usual arguments: kernel, stride, padding and dilation, each for every axis, and
    /// then the mode's number.
    pub fn for_each_axis(ints: &[i64], dimensions: usize, modes: &[Padding]) -> Result<Vec<Self>> {
        let count = 4 * dimensions;
        let mode = ints
            .get(count)
            .ok_or_else(|| invalid!("{} integer arguments are needed", count + 1))?;
        let mode = Padding::numbered(*mode, modes)?;
        let along = |axis: usize| {
            let [kernel, stride, padding, dilation] =
                std::array::from_fn(|group| ints[group * dimensions + axis]);
            Self::new(AxisArguments { kernel, stride, padding, dilation }, mode)
        };
        (0..dimensions).map(along).collect()
    }

    fn span(self) -> usize {
        (self.kernel - 1) * self.dilation + 1
    }

    pub fn over(self, input: usize) -> Result<Slide> {
        let Self { kernel, stride, dilation, .. } = self;
        let span = self.span();
        let mut output = input.div_ceil(stride);
        let overhang = (output.saturating_sub(1) * stride + span) as isize - input as isize;
        let padding = match self.mode {
            Padding::Valid => {
                let padded = input + 2 * self.padding;
                ensure!(
                    span <= padded,
                    "a window that spans {span} does not fit a padded side of {padded}"
                );
                output = (padded - span) / stride + 1;
                self.padding as isize
            }
            Padding::SameAsGiven => self.padding as isize,
            Padding::Same => overhang / 2,
            Padding::SameFromEdge => overhang.max(0) / 2,
            Padding::Causal => span as isize - 1,
        };
        Ok(Slide { input, output, kernel, stride, dilation, padding })
    }

    /// The side of the image that a transposed convolution makes from this many windows.
    pub fn transposed_side(self, windows: usize) -> Result<usize> {
        let strides = setting("image's side", windows as i64, 1)? * self.stride;
        if self.mode != Padding::Valid {
            return Ok(strides);
        }
        let side = (strides - self.stride + self.span()).checked_sub(2 * self.padding);
        side.ok_or_else(|| invalid!("a padding of {} leaves no image", self.padding))
    }
}

pub fn slides_over(axes: &[AxisSettings], sides: &[usize]) -> Result<Vec<Slide>> {
    axes.iter().zip(sides).map(|(axis, &side)| axis.over(side)).collect()
}
