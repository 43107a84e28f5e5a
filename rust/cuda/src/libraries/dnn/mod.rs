//! Convolutions on cuDNN, if that is installed.

mod api;
mod problem;

use std::ffi::c_int;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use nd4rs_core::{
    Access, DType, Dims, Layout, Order, Output, Result, Subview, Tensor, View, Write,
};
use nd4rs_spec::{Channels, Conv, ConvPass, Grouping, Slide};

use self::problem::{Pass, Problem};
use crate::kernels::launcher::{Launcher, or_decline};

/// What cuDNN's quicker kernels need of an address.
const ALIGNMENT: u64 = 16;

static IS_ALLOWED: AtomicBool = AtomicBool::new(true);

pub fn allow(is_allowed: bool) {
    IS_ALLOWED.store(is_allowed, Relaxed);
}

/// The axes of [example, channel, sides…], as they lie in memory.
fn innermost_first(rank: usize, is_channels_last: bool) -> impl Iterator<Item = usize> + Clone {
    let channel = |is_here: bool| is_here.then_some(1);
    let sides = (2..rank).rev();
    channel(is_channels_last).into_iter().chain(sides).chain(channel(!is_channels_last)).chain([0])
}

/// cuDNN pads both ends of a side alike. If that gives other windows, the zeros must be in the
/// image. Returns the slide that cuDNN is to do, and the zeros before the image's own elements.
fn symmetric(slide: Slide) -> Option<(Slide, usize)> {
    let padding = usize::try_from(slide.padding).ok()?;
    let span = (slide.kernel - 1) * slide.dilation + 1;
    let windows_in = |side: usize| side.checked_sub(span).map(|rest| rest / slide.stride + 1);
    if windows_in(slide.input + 2 * padding) == Some(slide.output) {
        return Some((slide, 0));
    }
    let input = ((slide.output - 1) * slide.stride + span).max(padding + slide.input);
    (windows_in(input) == Some(slide.output))
        .then_some((Slide { input, padding: 0, ..slide }, padding))
}

/// How cuDNN needs one of the three arrays, which is [example or filter, channel, sides…].
struct Staging {
    layout: Layout,
    dtype: DType,
    /// Where the array's own elements start along each side.
    corner: Dims,
}

impl Staging {
    /// Whether cuDNN could take the array as it is, if that is aligned.
    fn fits(&self, array: View) -> bool {
        let mut axes = array.shape().iter().zip(array.strides()).zip(self.layout.strides());
        array.dtype() == self.dtype
            && array.shape() == self.layout.shape()
            && axes.all(|((&side, own), wanted)| side == 1 || own == wanted)
    }

    fn memory(&self) -> Result<Tensor> {
        Tensor::mirrored(self.dtype, &[self.layout.len()], Order::RowMajor)
    }

    /// The part of a copy that an array of this shape has.
    fn own_part<'a>(&'a self, memory: &'a Tensor, shape: &[usize]) -> Result<Subview<'a, Write>> {
        let mut part = Subview::new(memory.output().relaid(&self.layout));
        for (side, &start) in self.corner.iter().enumerate() {
            part = part.range(2 + side, start, shape[2 + side])?;
        }
        Ok(part)
    }

    /// Returns the address for cuDNN, and the copy that is there if one was needed.
    fn input(&self, launcher: &Launcher, array: View) -> Result<(u64, Option<Tensor>)> {
        let address = launcher.address(array)?;
        if self.fits(array) && address.is_multiple_of(ALIGNMENT) {
            return Ok((address, None));
        }
        let is_padded = array.len() != self.layout.len();
        let copy =
            if is_padded { launcher.zeros(self.dtype, self.layout.len()) } else { self.memory() }?;
        launcher.copy(array, self.own_part(&copy, array.shape())?.output())?.expect(COPIES);
        Ok((launcher.address(copy.view())?, Some(copy)))
    }
}

const COPIES: &str = "a GPU can copy any array of up to five axes";

/// As [example or filter, channel, sides…], given which of the three arrays it is.
fn arranged<'a, A: Access>(
    conv: &Conv,
    role: usize,
    array: nd4rs_core::Strided<'a, A>,
) -> Result<Subview<'a, A>> {
    if role == WEIGHTS {
        Subview::new(array).permuted(conv.filter_major_axes())
    } else {
        conv.format.put_first(array)
    }
}

const IMAGE: usize = 0;
const WEIGHTS: usize = 1;
const RESULT: usize = 2;

fn problem_of(conv: &Conv, slides: &[Slide], pass: Pass, dtype: DType) -> Option<Problem> {
    // cuDNN has no convolution of one dimension.
    let dummy = (slides.len() == 1).then(|| Slide::identity(1));
    let each = |field: fn(&Slide) -> usize| dummy.iter().chain(slides).map(field);
    let ints = |values: &mut dyn Iterator<Item = usize>| {
        values.map(|value| c_int::try_from(value).ok()).collect::<Option<Vec<c_int>>>()
    };
    let shape = |leading: [usize; 2], side| {
        let shape = ints(&mut leading.into_iter().chain(each(side)))?;
        shape.iter().try_fold(1, |len: c_int, &side| len.checked_mul(side)).map(|_| shape)
    };
    Some(Problem {
        pass,
        dtype,
        is_channels_last: conv.format == Channels::Last,
        groups: conv.groups().try_into().ok()?,
        shapes: [
            shape([conv.examples, conv.channels], |slide| slide.input)?,
            shape([conv.filters, conv.channels / conv.groups()], |slide| slide.kernel)?,
            shape([conv.examples, conv.filters], |slide| slide.output)?,
        ],
        padding: ints(&mut each(|slide| slide.padding.unsigned_abs()))?,
        strides: ints(&mut each(|slide| slide.stride))?,
        dilation: ints(&mut each(|slide| slide.dilation))?,
    })
}

/// Without tensor cores, cuDNN's plain and repeatable algorithms take about twice as long as
/// patches and cuBLAS do, for images whose channels are first.
fn suits_products(conv: &Conv, dtype: DType) -> bool {
    let has_no_tensor_cores = dtype == DType::F64 || (dtype == DType::F32 && !super::allows_tf32());
    has_no_tensor_cores
        && conv.format == Channels::First
        && conv.groups() == 1
        && conv.slides.len() == 2
}

/// One pass, without an epilogue. Declines if cuDNN is not there, is slower, or has no fit algorithm.
pub fn conv(
    launcher: &Launcher,
    conv: &Conv,
    pass: ConvPass,
    output: Output,
) -> Result<Option<()>> {
    let (pass_kind, factors) = match pass {
        _ if pass.factors().iter().any(|factor| factor.is_empty()) => return Ok(None),
        ConvPass::Forward { image, weights } => (Pass::Forward, [image, weights]),
        ConvPass::BackwardData { result, weights } => (Pass::BackwardData, [weights, result]),
        ConvPass::BackwardWeights { image, result } => (Pass::BackwardWeights, [image, result]),
    };
    let is_alike =
        output.dtype().is_float() && factors.iter().all(|it| it.dtype() == output.dtype());
    let dtype = if is_alike { output.dtype() } else { pass.computed() };
    or_decline!((IS_ALLOWED.load(Relaxed) && !suits_products(conv, dtype)).then_some(()));
    let cudnn = or_decline!(api::cudnn());
    let adapted = conv.slides.iter().map(|&slide| symmetric(slide));
    let (slides, corner): (Vec<Slide>, Dims) = or_decline!(adapted.collect::<Option<_>>());
    let problem = or_decline!(problem_of(conv, &slides, pass_kind, dtype));
    let plan = or_decline!(problem.plan(cudnn, launcher.gpu)?);

    let staging = |role: usize, own_shape: &[usize]| -> Result<Staging> {
        let mut shape = Dims::from_slice(own_shape);
        if role == IMAGE {
            shape[2..].iter_mut().zip(&slides).for_each(|(side, slide)| *side = slide.input);
        }
        // Depthwise weights are [channel, multiplier, sides…], and to cuDNN have one channel.
        let is_depthwise = role == WEIGHTS && conv.grouping == Grouping::Depthwise;
        let axes = innermost_first(shape.len(), conv.format == Channels::Last && !is_depthwise);
        let corner = if role == IMAGE { corner.clone() } else { Dims::new() };
        Ok(Staging { layout: Layout::dense_along(&shape, axes)?, dtype, corner })
    };
    let [a_role, b_role, c_role] = pass_kind.in_call_order([IMAGE, WEIGHTS, RESULT]);
    let input = |role, factor| {
        let array = arranged(conv, role, factor)?;
        staging(role, array.shape())?.input(launcher, array.view())
    };
    let ((a_at, _a_copy), (b_at, _b_copy)) =
        (input(a_role, factors[0])?, input(b_role, factors[1])?);
    let workspace = Tensor::mirrored(DType::U8, &[plan.workspace_bytes().max(1)], Order::RowMajor)?;
    let work = launcher.output(workspace.output())?.first;
    let c = arranged(conv, c_role, output)?;
    let c_staging = staging(c_role, c.shape())?;
    let is_direct = c_staging.fits(c.view())
        && !factors.iter().any(|factor| factor.overlaps(&output))
        && launcher.output(output)?.first.is_multiple_of(ALIGNMENT);
    let copy = (!is_direct).then(|| c_staging.memory()).transpose()?;
    let c_at = launcher.output(copy.as_ref().map_or(output, Tensor::output))?.first;
    // SAFETY: each array is on the GPU, and either fits its staging or is a copy that does.
    unsafe { plan.run(launcher.gpu, [a_at, b_at, c_at], work) }?;
    match &copy {
        Some(copy) => launcher.copy(c_staging.own_part(copy, c.shape())?.view(), c.output()),
        None => Ok(Some(())),
    }
}
