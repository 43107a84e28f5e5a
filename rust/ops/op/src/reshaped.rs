use nd4rs_core::{Access, Layout, Order, Output, Read, Result, Strided, Tensor, View, Write};
use nd4rs_dispatch::Context;

/// An array under another shape of the same length: a view where strides allow, and else a copy.
pub struct Reshaped<'a, A: Access = Read> {
    original: Strided<'a, A>,
    copy: Option<Tensor>,
    layout: Layout,
}

impl<'a, A: Access> Reshaped<'a, A> {
    /// Pairs the elements in row-major order.
    pub fn new(cx: &Context, original: Strided<'a, A>, shape: &[usize]) -> Result<Self> {
        Self::in_order(cx, original, shape, Order::RowMajor)
    }

    pub fn in_order(
        cx: &Context,
        original: Strided<'a, A>,
        shape: &[usize],
        order: Order,
    ) -> Result<Self> {
        let dense = Layout::dense(shape, order)?;
        assert_eq!(dense.len(), original.len(), "a reshape changes the length");
        if original.is_dense(order) {
            return Ok(Self { original, copy: None, layout: dense });
        }
        match original.reshaped(shape).filter(|_| order == Order::RowMajor) {
            Some(layout) => Ok(Self { original, copy: None, layout }),
            None => Self::copied(cx, original, shape, order),
        }
    }

    /// As [`Self::in_order`], and always a copy.
    pub fn copied(
        cx: &Context,
        original: Strided<'a, A>,
        shape: &[usize],
        order: Order,
    ) -> Result<Self> {
        let copy = cx.duplicate(original.view(), original.dtype(), order)?;
        Ok(Self { original, copy: Some(copy), layout: Layout::dense(shape, order)? })
    }

    /// The array as it is.
    pub fn unchanged(original: Strided<'a, A>) -> Self {
        Self { original, copy: None, layout: original.layout().clone() }
    }

    pub fn view(&self) -> View<'_> {
        self.strided().view()
    }

    /// With the access of the original.
    pub fn strided(&self) -> Strided<'_, A> {
        self.copy.as_ref().map_or(self.original, Tensor::strided).relaid(&self.layout)
    }
}

impl Reshaped<'_, Write> {
    pub fn output(&self) -> Output<'_> {
        self.strided()
    }

    /// Passes on to the original what was written through [`Self::output`].
    pub fn write_back(&self, cx: &Context) -> Result<()> {
        self.copy.as_ref().map_or(Ok(()), |copy| cx.copy(copy.view(), self.original))
    }
}
