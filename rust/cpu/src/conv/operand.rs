//! An array in the type and shape that a kernel needs: where it lies if it can be, and else a copy.

use nd4rs_core::{Access, DType, Layout, Order, Output, Result, Strided, Tensor, View, Write};

use crate::composite::Primitives;

/// How a kernel needs to see an array.
#[derive(Clone, Copy)]
pub struct Format<'a> {
    pub device: &'a dyn Primitives,
    pub dtype: DType,
    /// Pairs with the array's own shape in row-major order.
    pub shape: &'a [usize],
    /// Whether a copy is quicker than working on rows that have gaps.
    pub packed_rows: bool,
}

pub struct Operand<'a, A: Access> {
    given: Strided<'a, A>,
    copy: Option<Tensor>,
    layout: Layout,
}

impl Format<'_> {
    pub fn input<'a>(self, given: View<'a>) -> Result<Operand<'a, nd4rs_core::Read>> {
        let operand = self.operand(given)?;
        if let Some(copy) = &operand.copy {
            self.device.copy(given, copy.output())?;
        }
        Ok(operand)
    }

    /// Lets `write` fill all of `given`.
    pub fn write(self, given: Output, write: &dyn Fn(Output) -> Result<()>) -> Result<()> {
        let operand: Operand<Write> = self.operand(given)?;
        write(operand.get())?;
        operand.copy.map_or(Ok(()), |copy| self.device.copy(copy.view(), given))
    }

    fn operand<'a, A: Access>(self, given: Strided<'a, A>) -> Result<Operand<'a, A>> {
        let has_fit_rows =
            |layout: &Layout| !self.packed_rows || layout.strides().last() == Some(&1);
        match given.reshaped(self.shape) {
            Some(layout) if given.dtype() == self.dtype && has_fit_rows(&layout) => {
                Ok(Operand { given, copy: None, layout })
            }
            _ => {
                let copy = self.device.scratch(self.dtype, given.shape(), Order::RowMajor)?;
                Ok(Operand {
                    given,
                    copy: Some(copy),
                    layout: Layout::dense(self.shape, Order::RowMajor)?,
                })
            }
        }
    }
}

impl<A: Access> Operand<'_, A> {
    pub fn get(&self) -> Strided<'_, A> {
        self.copy.as_ref().map_or(self.given, Tensor::strided).relaid(&self.layout)
    }
}
