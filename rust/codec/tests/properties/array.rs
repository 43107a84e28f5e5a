//! An array in a test: any type, with a gap after each element if wanted.

use nd4rs_core::{DType, Element, Layout, Order, Output, Tensor, View, with_element};

const GAP: f64 = 77.0;

pub struct Array {
    memory: Tensor,
    layout: Layout,
    stride: usize,
}

impl Array {
    pub fn new(dtype: DType, values: &[f64], stride: usize) -> Self {
        let memory = Tensor::on_host(dtype, &[values.len() * stride], Order::RowMajor).unwrap();
        for i in 0..values.len() * stride {
            let value = if i % stride == 0 { values[i / stride] } else { GAP };
            with_element!(dtype, T => {
                // SAFETY: the tensor has that many elements of that type.
                unsafe { memory.output().typed::<T>().add(i).write(value.convert()) };
            });
        }
        Self { memory, layout: Layout::new(&[values.len()], &[stride as isize]).unwrap(), stride }
    }

    pub fn of_words(words: &[i32], stride: usize) -> Self {
        Self::new(DType::I32, &words.iter().map(|&word| word.into()).collect::<Vec<f64>>(), stride)
    }

    pub fn view(&self) -> View<'_> {
        self.memory.view().relaid(&self.layout)
    }

    pub fn output(&self) -> Output<'_> {
        self.memory.output().relaid(&self.layout)
    }

    /// # Panics
    /// If a gap was written.
    pub fn values(&self) -> Vec<f64> {
        let all = self.memory.view();
        let at = |i: usize| {
            with_element!(all.dtype(), T => {
                // SAFETY: every index is inside the tensor.
                Element::to_f64(unsafe { all.typed::<T>().add(i).read() })
            })
        };
        assert!((0..all.len()).all(|i| i % self.stride == 0 || at(i) == GAP), "a gap was written");
        (0..all.len()).step_by(self.stride).map(at).collect()
    }
}
