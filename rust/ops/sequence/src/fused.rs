//! A layer as a few large kernels: one product of the whole input, the recurrence, and one product
//! for each gradient. Sequences are in the order of their steps.

use nd4rs_core::{DType, Order, Result, View};
use nd4rs_op::array::Array;
use nd4rs_spec::recurrence::{self, Cell, Masking, Recurrence};

use crate::format::sequence_sizes;

/// With fewer rows than this, copying a weights' gradient costs more than a better order saves.
const DEEP_ROWS: usize = 256;

pub struct Fused<'a> {
    pub cell: Cell,
    /// FLOAT or DOUBLE, which all arrays but the input's weights have. See [`typed`].
    pub dtype: DType,
    pub input_weights: Array<'a>,
    pub recurrent_weights: Array<'a>,
    pub bias: Option<Array<'a>>,
    pub peepholes: Option<[Array<'a>; 3]>,
    /// [step, example].
    pub mask: Option<(Masking, Array<'a>)>,
}

/// See [`recurrence::Trace`].
pub struct Trace<'a> {
    pub gates: Array<'a>,
    pub hidden: Array<'a>,
    pub memory: Array<'a>,
}

/// The gradients at the two products of every step, from which all the others follow.
pub struct Backward<'a> {
    /// At the input's product.
    pub d_logits: Array<'a>,
    d_products: Array<'a>,
    earlier_hidden: Array<'a>,
    /// But for what reaches it through the first step's product.
    d_first_hidden: Array<'a>,
    pub d_first_memory: Array<'a>,
}

/// The array itself if it has this type, and else a copy.
pub fn typed<'a>(array: &Array<'a>, dtype: DType) -> Result<Array<'a>> {
    if array.dtype() == dtype { Ok(array.clone()) } else { array.converted(dtype) }
}

/// As [`typed`], and row-major without gaps.
pub fn dense<'a>(array: &Array<'a>, dtype: DType) -> Result<Array<'a>> {
    if array.view().is_dense(Order::RowMajor) {
        typed(array, dtype)
    } else {
        array.converted(dtype)
    }
}

/// Whether a layer with these steps, examples and units is to be fused.
pub fn suits(sizes: [usize; 3]) -> bool {
    !sizes.contains(&0)
}

impl<'a> Trace<'a> {
    pub fn steps(&self) -> usize {
        self.gates.shape()[0]
    }

    /// Its part for some of the steps.
    pub fn range(&self, start: usize, len: usize) -> Result<Self> {
        Ok(Self {
            gates: self.gates.range(0, start, len)?,
            hidden: self.hidden.range(0, start, len + 1)?,
            memory: self.memory.range(0, start, len + 1)?,
        })
    }

    pub fn outputs(&self) -> Result<Array<'a>> {
        self.hidden.range(0, 1, self.steps())
    }

    /// The hidden state and the cell state after so many steps.
    pub fn states(&self, steps: usize) -> Result<[Array<'a>; 2]> {
        Ok([self.hidden.at(steps)?, self.memory.at(steps)?])
    }

    pub fn start_from(&self, [hidden, memory]: &[Array<'a>; 2]) -> Result<()> {
        self.hidden.at(0)?.assign(hidden)?;
        self.memory.at(0)?.assign(memory)
    }
}

impl<'a> Fused<'a> {
    fn spec(&self) -> Recurrence<'_> {
        Recurrence {
            cell: self.cell,
            weights: self.recurrent_weights.view(),
            bias: self.bias.as_ref().map(Array::view),
            peepholes: self.peepholes.as_ref().map(|three| three.each_ref().map(Array::view)),
            mask: self.mask.as_ref().map(|(masking, mask)| (*masking, mask.view())),
        }
    }

    pub fn new_trace(&self, steps: usize, examples: usize) -> Result<Trace<'a>> {
        let (cx, units) = (self.recurrent_weights.cx(), self.recurrent_weights.shape()[0]);
        let states = || Array::new(cx, self.dtype, &[steps + 1, examples, units]);
        let gates = Array::new(cx, self.dtype, &[steps, examples, self.cell.gates() * units])?;
        Ok(Trace { gates, hidden: states()?, memory: states()? })
    }

    /// Fills a trace that has its first states.
    pub fn run(&self, x: &Array<'a>, trace: &Trace<'a>) -> Result<()> {
        let (cx, x_rows, gate_rows) = (x.cx(), x.rows()?, trace.gates.rows()?);
        cx.matmul(x_rows.view(), self.input_weights.view(), gate_rows.output(), 1.0, 0.0)?;
        let [gates, hidden, memory] =
            [&trace.gates, &trace.hidden, &trace.memory].map(Array::output);
        cx.recur(&self.spec(), recurrence::Trace { gates, hidden, memory })
    }

    pub fn run_from(&self, x: &Array<'a>, states: &[Array<'a>; 2]) -> Result<Trace<'a>> {
        let [steps, examples, _] = sequence_sizes(x);
        let trace = self.new_trace(steps, examples)?;
        trace.start_from(states)?;
        self.run(x, &trace)?;
        Ok(trace)
    }

    /// Uses up the trace's gates. `d_last` are the gradients at the last two states.
    pub fn run_backward(
        &self,
        trace: &Trace<'a>,
        d_outputs: &Array<'a>,
        d_last: &[Array<'a>; 2],
    ) -> Result<Backward<'a>> {
        let (cx, d_logits) = (d_outputs.cx(), trace.gates.clone());
        let d_outputs = dense(d_outputs, self.dtype)?;
        let d_first_hidden = d_last[0].converted(self.dtype)?;
        let d_first_memory = d_last[1].converted(self.dtype)?;
        let d_products = match self.cell {
            Cell::Lstm(_) => d_logits.clone(),
            Cell::Gru => Array::new(cx, self.dtype, d_logits.shape())?,
        };
        let (hidden, memory) = (trace.hidden.view(), trace.memory.view());
        cx.recur_backward(
            &self.spec(),
            recurrence::Trace { gates: d_logits.output(), hidden, memory },
            recurrence::Gradients {
                outputs: d_outputs.view(),
                hidden: d_first_hidden.output(),
                memory: d_first_memory.output(),
                products: d_products.output(),
            },
        )?;
        let earlier_hidden = trace.hidden.range(0, 0, trace.steps())?;
        Ok(Backward { d_logits, d_products, earlier_hidden, d_first_hidden, d_first_memory })
    }
}

impl<'a> Backward<'a> {
    pub fn d_x(&self, layer: &Fused<'a>) -> Result<Array<'a>> {
        self.d_logits.dot(&layer.input_weights.transposed()?)
    }

    /// There is a step.
    pub fn d_first_hidden(&self, layer: &Fused<'a>) -> Result<Array<'a>> {
        let through_product = self.d_products.at(0)?.dot(&layer.recurrent_weights.transposed()?)?;
        through_product.plus(&self.d_first_hidden)
    }

    /// Writes the gradients of the input's weights, of the recurrent weights and of the bias.
    pub fn write_d_parameters(&self, x: &Array<'a>, targets: &[Array<'a>; 3]) -> Result<()> {
        let [d_input_weights, d_recurrent_weights, d_bias] = targets;
        write_d_weights(x, &self.d_logits, d_input_weights, Some(d_bias))?;
        write_d_weights(&self.earlier_hidden, &self.d_products, d_recurrent_weights, None)
    }

    /// As [`Self::write_d_parameters`], into new arrays.
    pub fn d_parameters(&self, layer: &Fused<'a>, x: &Array<'a>) -> Result<[Array<'a>; 3]> {
        let new = |shape: &[usize]| Array::new(x.cx(), layer.dtype, shape);
        let (input, recurrent) = (layer.input_weights.shape(), layer.recurrent_weights.shape());
        let gradients = [new(input)?, new(recurrent)?, new(&recurrent[1..])?];
        self.write_d_parameters(x, &gradients)?;
        Ok(gradients)
    }
}

/// Writes the gradient of the weights that `factors` met, and that of a bias, which is the weights
/// of a factor of one. On the CPU a deep product is quickest with the factors' columns packed and a
/// row-major result.
fn write_d_weights(
    factors: &Array,
    d_product: &Array,
    d_weights: &Array,
    d_bias: Option<&Array>,
) -> Result<()> {
    let (cx, factors, d_product) = (factors.cx(), factors.rows()?, d_product.rows()?);
    let (rows, features) = (factors.shape()[0], factors.shape()[1]);
    if rows < DEEP_ROWS || cx.is_on_gpu() {
        cx.matmul(factors.transposed()?.view(), d_product.view(), d_weights.output(), 1.0, 0.0)?;
        return d_bias.map_or(Ok(()), |d_bias| d_bias.assign(&d_product.sum(&[0])?.at(0)?));
    }
    let columns =
        Array::new(cx, d_product.dtype(), &[features + usize::from(d_bias.is_some()), rows])?;
    columns.range(0, 0, features)?.assign(&factors.transposed()?)?;
    if d_bias.is_some() {
        cx.copy(View::scalar(&1_u8), columns.at(features)?.output())?;
    }
    let gradients = columns.dot(&d_product)?;
    d_weights.assign(&gradients.range(0, 0, features)?)?;
    d_bias.map_or(Ok(()), |d_bias| d_bias.assign(&gradients.at(features)?))
}
