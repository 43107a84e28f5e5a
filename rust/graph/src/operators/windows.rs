//! How the attributes of a convolution or a pooling place its windows.

use nd4rs_core::{Dims, Result, ensure, unsupported};
use nd4rs_spec::Slide;

use crate::Node;

/// No product of two of these overflows.
const MOST: i64 = 1 << 30;

#[derive(Clone, Copy, PartialEq)]
enum Padding {
    Explicit,
    /// An odd one goes at the end.
    SameUpper,
    SameLower,
    Valid,
}

/// Along each side of an image.
pub struct Windows {
    kernels: Dims,
    strides: Dims,
    dilations: Dims,
    /// Those before each side, and then those after.
    pads: Dims,
    padding: Padding,
}

/// An attribute of so many numbers, which are all `least` unless they are given.
pub fn sizes_in(node: &Node, name: &str, count: usize, least: i64) -> Result<Dims> {
    let Some(given) = node.ints(name)? else { return Ok(vec![least as usize; count].into()) };
    let fits = given.len() == count && given.iter().all(|it| (least..=MOST).contains(it));
    ensure!(fits, "'{name}' must have {count} numbers from {least} to {MOST}");
    Ok(given.iter().map(|&it| it as usize).collect())
}

/// The sides of [example, channel, sides…].
pub fn sides_of(images: &[usize]) -> Result<&[usize]> {
    ensure!(images.len() > 2, "{images:?} is no shape of images");
    if images.len() > 5 {
        return Err(unsupported!("windows of more than three dimensions"));
    }
    Ok(&images[2..])
}

impl Windows {
    pub fn new(node: &Node, kernels: &[usize]) -> Result<Self> {
        let paddings = [
            ("NOTSET", Padding::Explicit),
            ("", Padding::Explicit),
            ("SAME_UPPER", Padding::SameUpper),
            ("SAME_LOWER", Padding::SameLower),
            ("VALID", Padding::Valid),
        ];
        ensure!(
            kernels.iter().all(|&it| (1..=MOST as usize).contains(&it)),
            "the kernel is {kernels:?}"
        );
        Ok(Self {
            kernels: kernels.into(),
            strides: sizes_in(node, "strides", kernels.len(), 1)?,
            dilations: sizes_in(node, "dilations", kernels.len(), 1)?,
            pads: sizes_in(node, "pads", 2 * kernels.len(), 0)?,
            padding: node.choice("auto_pad", &paddings)?,
        })
    }

    fn reach(&self, axis: usize) -> usize {
        (self.kernels[axis] - 1) * self.dilations[axis] + 1
    }

    fn explicit_pads(&self, axis: usize) -> [usize; 2] {
        let is_padded = self.padding == Padding::Explicit;
        [axis, axis + self.kernels.len()].map(|place| if is_padded { self.pads[place] } else { 0 })
    }

    fn is_same(&self) -> bool {
        matches!(self.padding, Padding::SameUpper | Padding::SameLower)
    }

    /// The part of a padding in all that goes before the image.
    fn share_before(&self, total: isize) -> isize {
        let half = total.div_euclid(2);
        if self.padding == Padding::SameUpper { half } else { total - half }
    }

    fn slide(&self, axis: usize, [input, output]: [usize; 2], padding: isize) -> Slide {
        let (kernel, stride, dilation) =
            (self.kernels[axis], self.strides[axis], self.dilations[axis]);
        Slide { input, output, kernel, stride, dilation, padding }
    }

    /// The windows on a side, none of which reaches past its padding.
    pub fn within(&self, axis: usize, side: usize) -> Result<Slide> {
        let (reach, pads) = (self.reach(axis), self.explicit_pads(axis));
        let fits = self.is_same() || side + pads[0] + pads[1] >= reach;
        ensure!(fits, "a window of {reach} does not fit a side of {side}");
        Ok(self.over(axis, side, false)?.0)
    }

    /// The windows on a side, and the padding after it. With `rounds_up`, the last may reach past
    /// that, if it starts inside the image. So may the only one, by less than a stride, since
    /// onnxruntime rounds the count towards 1.
    pub fn over(&self, axis: usize, side: usize, rounds_up: bool) -> Result<(Slide, usize)> {
        let (reach, stride) = (self.reach(axis), self.strides[axis]);
        if self.is_same() {
            let count = side.div_ceil(stride);
            let total = (count.saturating_sub(1) * stride + reach).saturating_sub(side);
            let before = self.share_before(total as isize);
            return Ok((self.slide(axis, [side, count], before), total - before as usize));
        }
        let [before, after] = self.explicit_pads(axis);
        let padded = side + before + after + if rounds_up { stride - 1 } else { 0 };
        let (room, step) = (padded as isize - reach as isize, stride as isize);
        let count = if rounds_up { room.div_euclid(step) } else { room / step } + 1;
        ensure!(count >= 0, "a window of {reach} does not fit a side of {side}");
        let mut count = count as usize;
        if rounds_up && count > 0 && (count - 1) * stride >= side + before {
            count -= 1;
        }
        Ok((self.slide(axis, [side, count], before as isize), after))
    }

    /// For a transposed convolution, which has so many windows and makes the side that they lie on.
    pub fn under(
        &self,
        axis: usize,
        count: usize,
        extra: usize,
        asked: Option<usize>,
    ) -> Result<Slide> {
        ensure!((1..=MOST as usize).contains(&count), "a side is {count}");
        let whole = (count - 1) * self.strides[axis] + self.reach(axis) + extra;
        if let Some(side) = asked.or(self.is_same().then(|| count * self.strides[axis])) {
            let before = self.share_before(whole.saturating_sub(side) as isize);
            return Ok(self.slide(axis, [side, count], before));
        }
        let [before, after] = self.explicit_pads(axis);
        ensure!(whole > before + after, "the pads leave nothing of a side of {whole}");
        Ok(self.slide(axis, [whole - before - after, count], before as isize))
    }
}
