//! Formulas at every index, and copies.

use nd4rs_core::walk::MAX_OPERANDS;
use nd4rs_core::{DType, Layout, Order, Output, Result, View, broadcasts_to};
use nd4rs_spec::{Map, Params};
use smallvec::SmallVec;

use super::formulas::{COPY, Twin, twin};
use super::launcher::{Launcher, Operand, as_bits, or_decline, suffix};
use super::map_runs;
use super::space::{Space, axes_of};
use super::transpose::transpose;
use crate::driver::Kernel;

const VECTOR_BYTES: u64 = 16;
const VECTOR_LANES: usize = 4;
const WORD_BYTES: usize = 4;

#[repr(C)]
struct MapArguments {
    formula: i64,
    outputs: usize,
    inputs: usize,
    params: Params,
    operands: [Operand; MAX_OPERANDS],
    space: Space<MAX_OPERANDS>,
}

#[repr(C)]
struct PackedArguments {
    count: usize,
    params: Params,
    operands: [Operand; MAX_OPERANDS],
}

/// The kernel of this name in the module of the formulas that work in `computed`.
pub(super) fn formula_kernel(name: &'static str, computed: DType) -> Kernel {
    let module = match computed {
        DType::F32 => "formulas_f32",
        DType::F64 => "formulas_f64",
        _ => "formulas_integer",
    };
    Kernel { module, name: [name, suffix(computed)] }
}

pub fn map(
    launcher: &Launcher,
    map: Map,
    inputs: &[View],
    outputs: &[Output],
) -> Result<Option<()>> {
    let twin = or_decline!(twin(Some(map.formula())));
    launch(launcher, twin, map.computed(), inputs, outputs, map.params)
}

impl Launcher {
    /// Copies, broadcasts and converts.
    pub fn copy(&self, mut source: View, mut target: Output) -> Result<Option<()>> {
        if transpose(self, source, target)?.is_some() {
            return Ok(Some(()));
        }
        let words =
            Layout::dense(&[target.len() * target.dtype().width() / WORD_BYTES], Order::RowMajor)?;
        let is_narrow_block = source.dtype() == target.dtype()
            && source.dtype().width() < WORD_BYTES
            && source.is_dense_like(&target)
            && words.len() > 1
            && words.len() * WORD_BYTES == target.len() * target.dtype().width();
        if is_narrow_block
            && let (Some(from), Some(to)) =
                (source.bitcast(DType::F32, &words), target.bitcast(DType::F32, &words))
            // A borrowed storage's bytes may be aligned on the host, and not on the GPU.
            && (!source.is_placed() || self.address(source)?.is_multiple_of(WORD_BYTES as u64))
            && self.output(target)?.first.is_multiple_of(WORD_BYTES as u64)
        {
            return self.copy(from, to);
        }
        let mut computed = source.dtype().computed_as();
        if source.dtype() == target.dtype() {
            // The quick kernels work in FLOAT and DOUBLE, whose loads and stores keep any bits, and
            // which hold a narrower integer exactly. One value is converted on the host instead.
            let (bits, carrier) = match source.dtype().width() {
                _ if source.len() == 1 && !source.dtype().is_float() => (source.dtype(), computed),
                8 => (DType::F64, DType::F64),
                4 => (DType::F32, DType::F32),
                _ => (as_bits(source.dtype()), DType::F32),
            };
            (source, target) = (source.reinterpreted(bits), target.reinterpreted(bits));
            computed = carrier;
        } else if source.dtype().width() <= 2 && target.dtype().real() == DType::F32 {
            computed = DType::F32;
        }
        launch(self, COPY, computed, &[source], &[target], &Params::default())
    }
}

/// The arrays of a formula, on the GPU. The outputs come first.
pub(super) struct Placed<'a> {
    pub views: SmallVec<[View<'a>; MAX_OPERANDS]>,
    pub operands: [Operand; MAX_OPERANDS],
    pub space: Space<MAX_OPERANDS>,
}

impl<'a> Placed<'a> {
    pub fn new(
        launcher: &Launcher,
        computed: DType,
        inputs: &[View<'a>],
        outputs: &[Output<'a>],
    ) -> Result<Option<Self>> {
        let views: SmallVec<[View; MAX_OPERANDS]> =
            Output::views(outputs).iter().chain(inputs).copied().collect();
        let shape = outputs[0].shape();
        assert!(
            views.iter().all(|view| broadcasts_to(view.shape(), shape)),
            "an operand does not broadcast"
        );
        let space = or_decline!(Space::in_memory_order(axes_of(shape, &views)));
        let mut operands = [Operand::default(); MAX_OPERANDS];
        for (i, &view) in views.iter().enumerate().rev() {
            operands[i] = match outputs.get(i) {
                Some(&output) => launcher.output(output)?,
                None => launcher.input(view, computed)?,
            };
        }
        Ok(Some(Self { views, operands, space }))
    }
}

fn launch(
    launcher: &Launcher,
    twin: Twin,
    computed: DType,
    inputs: &[View],
    outputs: &[Output],
    params: &Params,
) -> Result<Option<()>> {
    let placed = or_decline!(Placed::new(launcher, computed, inputs, outputs)?);
    let Placed { ref views, operands, space } = placed;
    let is_packed = |(i, view): (usize, &View)| {
        let first = operands[i].first;
        first == 0
            || (view.dtype() == computed && space.strides[0][i] == 1 && first % VECTOR_BYTES == 0)
    };
    let (count, params) = (space.count, *params);
    let is_dense =
        computed == DType::F32 && space.rank == 1 && views.iter().enumerate().all(is_packed);
    if let Some(kernel) = twin.packed.filter(|_| is_dense) {
        let arguments = PackedArguments { count, params, operands };
        // SAFETY: the operands are on the GPU, and dense alike.
        return unsafe { launcher.over_indices(kernel, count / VECTOR_LANES, &arguments) };
    }
    if outputs.len() == 1 && map_runs::map(launcher, twin, computed, &placed, &params)?.is_some() {
        return Ok(Some(()));
    }
    let (formula, outputs, inputs) = (twin.number, outputs.len(), inputs.len());
    let arguments = MapArguments { formula, outputs, inputs, params, operands, space };
    // SAFETY: each operand's offsets are those of its view, which is on the GPU.
    unsafe { launcher.over_indices(formula_kernel("map", computed), count, &arguments) }
}
