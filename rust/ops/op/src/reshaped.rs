use nd4rs_core::{Layout, Order, Result, Tensor, View};
use nd4rs_cpu::copy::{copy, duplicate};

/// An array under another shape of the same length: a view where strides allow, and else a copy.
pub struct Reshaped<'a> {
    original: View<'a>,
    copy: Option<Tensor>,
    layout: Layout,
}

impl<'a> Reshaped<'a> {
    /// Pairs the elements in row-major order.
    pub fn new(original: View<'a>, shape: &[usize]) -> Result<Self> {
        Self::in_order(original, shape, Order::RowMajor)
    }

    pub fn in_order(original: View<'a>, shape: &[usize], order: Order) -> Result<Self> {
        let dense = Layout::dense(shape, order)?;
        assert_eq!(dense.len(), original.len(), "a reshape changes the length");
        if original.is_dense(order) {
            return Ok(Self { original, copy: None, layout: dense });
        }
        Ok(match original.reshaped(shape).filter(|_| order == Order::RowMajor) {
            Some(layout) => Self { original, copy: None, layout },
            None => Self { original, copy: Some(duplicate(original, original.dtype(), order)?), layout: dense },
        })
    }

    /// The array as it is.
    pub fn unchanged(original: View<'a>) -> Self {
        Self { original, copy: None, layout: original.layout().clone() }
    }

    pub fn view(&self) -> View<'_> {
        self.copy.as_ref().map_or(self.original, Tensor::view).relaid(&self.layout)
    }

    /// Passes on to the original what was written through [`Self::view`].
    pub fn write_back(&self) {
        if let Some(tensor) = &self.copy {
            copy(tensor.view(), self.original);
        }
    }
}
