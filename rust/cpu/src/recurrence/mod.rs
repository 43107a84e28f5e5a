//! A recurrent layer's steps. Each is a product with the weights, and then the cell's formulas on
//! blocks that are still in the cache. Results do not depend on the number of threads.

mod block;
mod chain;
mod gru;
mod lstm;
mod operands;
mod packed;
mod tiles;

use nd4rs_core::{Read, Result, Subview, Write};
use nd4rs_host::Host;
use nd4rs_spec::recurrence::{Cell, Gradients, Recurrence, Trace};

use self::chain::Chain;
use self::operands::{GradientOperands, Operands};

pub fn forward(host: &Host, spec: &Recurrence, trace: Trace<Write>) -> Result<()> {
    let all = Operands::new(spec, trace);
    let earlier_states = Subview::new(trace.hidden.view()).range(0, 0, all.steps)?;
    let chain = Chain {
        steps: all.steps,
        units: all.units,
        factors: earlier_states.view(),
        weights: spec.weights,
    };
    // SAFETY: the operands have the chain's sizes and are writable. A step writes only its block,
    // and of `hidden` only the next step's factors.
    unsafe {
        chain.run(host, &|step, products, block| match &spec.cell {
            Cell::Lstm(cell) => lstm::forward(cell, &all, step, products, block),
            Cell::Gru => gru::forward(&all, step, products, block),
        })
    }
}

pub fn backward(
    host: &Host,
    spec: &Recurrence,
    trace: Trace<Read>,
    gradients: Gradients,
) -> Result<()> {
    let all = Operands::new(spec, trace);
    let d_all = GradientOperands::new(spec, trace, gradients);
    let Some(last) = all.steps.checked_sub(1) else { return Ok(()) };
    let later_products = Subview::new(gradients.products.view()).flipped(0)?.range(0, 0, last)?;
    let weights = Subview::new(spec.weights).permuted([1, 0])?;
    let chain = Chain {
        steps: all.steps,
        units: all.units,
        factors: later_products.view(),
        weights: weights.view(),
    };
    // SAFETY: the operands have the chain's sizes. A step writes only its block of the gates and
    // the gradients, which are writable, and of `products` only the next step's factors.
    unsafe {
        chain.run(host, &|count, products, block| match &spec.cell {
            Cell::Lstm(cell) => lstm::backward(cell, &all, &d_all, last - count, products, block),
            Cell::Gru => gru::backward(&all, &d_all, last - count, products, block),
        })
    }
}
