//! Seeded arrays in awkward layouts, read back without any kernel.

use std::ops::Range;

use fastrand::Rng;
use nd4rs_core::{DType, Element, Layout, Order, Output, Tensor, View, with_element};

const GAP: u8 = 0xA5;

/// How many rounds of a property test to run. Miri is about a thousand times slower.
pub const fn rounds(usual: usize) -> usize {
    if cfg!(miri) { usual.div_ceil(20) } else { usual }
}

pub fn random_shape(random: &mut Rng) -> Vec<usize> {
    let sides = if cfg!(miri) { [1, 2, 3, 3, 5] } else { [1, 2, 3, 7, 33] };
    (0..random.usize(0..4)).map(|_| random.choice(sides).unwrap()).collect()
}

/// Every index of `shape`, in row-major order.
pub fn indices(shape: &[usize]) -> Vec<Vec<usize>> {
    shape.iter().fold(vec![vec![]], |outer, &size| {
        outer
            .iter()
            .flat_map(|index| (0..size).map(move |i| [index.as_slice(), &[i]].concat()))
            .collect()
    })
}

pub struct Sample {
    parent: Tensor,
    layout: Layout,
}

impl Sample {
    /// Integers from `values`, with the axes in a random order in memory and often with gaps.
    pub fn new(random: &mut Rng, dtype: DType, shape: &[usize], values: Range<i64>) -> Self {
        let gaps = random.usize(0..2);
        let padded: Vec<usize> = shape.iter().map(|size| size + gaps).collect();
        let mut axes: Vec<usize> = (0..shape.len()).collect();
        random.shuffle(&mut axes);
        let outer = Layout::dense_along(&padded, axes.into_iter()).unwrap();
        let parent = Tensor::on_host(dtype, &[outer.len()], Order::RowMajor).unwrap();
        // SAFETY: the parent's own bytes.
        unsafe { parent.output().first().write_bytes(GAP, outer.len() * dtype.width()) };
        let sample = Self { parent, layout: Layout::new(shape, outer.strides()).unwrap() };
        for index in indices(shape) {
            let value = random.i64(values.clone());
            let (output, offset) = (sample.output(), sample.offset(&index));
            with_element!(dtype, T => {
                // SAFETY: an element of the parent.
                unsafe { *output.typed::<T>().offset(offset) = value.convert() }
            });
        }
        sample
    }

    pub fn view(&self) -> View<'_> {
        self.parent.view().relaid(&self.layout)
    }

    pub fn output(&self) -> Output<'_> {
        self.parent.output().relaid(&self.layout)
    }

    fn offset(&self, index: &[usize]) -> isize {
        index
            .iter()
            .enumerate()
            .map(|(axis, &i)| i as isize * self.layout.broadcast_stride(axis, index.len()))
            .sum()
    }

    /// The element at an index of any shape that this one broadcasts to.
    pub fn at(&self, index: &[usize]) -> f64 {
        let (view, offset) = (self.view(), self.offset(index));
        // SAFETY: an element of the parent.
        with_element!(view.dtype(), T => unsafe { *view.typed::<T>().offset(offset) }.convert())
    }

    pub fn values(&self) -> Vec<f64> {
        indices(self.layout.shape()).iter().map(|index| self.at(index)).collect()
    }

    pub fn assert_gaps_untouched(&self) {
        let (parent, width) = (self.parent.view(), self.view().dtype().width());
        // SAFETY: the parent's own bytes.
        let mut bytes =
            unsafe { std::slice::from_raw_parts(parent.first(), parent.len() * width) }.to_vec();
        for index in indices(self.layout.shape()) {
            bytes[self.offset(&index) as usize * width..][..width].fill(GAP);
        }
        assert!(bytes.iter().all(|&byte| byte == GAP), "a kernel wrote outside its output");
    }
}
