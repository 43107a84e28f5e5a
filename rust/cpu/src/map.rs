//! Applies a formula at every index. A formula is compiled only as a loop over packed runs; the
//! driver here stages whatever is strided, broadcast or of another type.

use nd4rs_core::walk::{MAX_OPERANDS, Patch, TILE_LEN, TileSize, Walk};
use nd4rs_core::{DType, Output, View};
use nd4rs_host::copy::as_one_tile;
use nd4rs_host::staging::Stage;
use nd4rs_host::{Host, simd};
use nd4rs_spec::formulas::arithmetic::SQUARE;
use nd4rs_spec::formulas::math::POWER;
use nd4rs_spec::{Formula, Map, Params};

use crate::loops::{self, Loop, Runs, narrow};

/// Up to this length a scalar is repeated on the stack, and not in the stage.
const SHORT_LEN: usize = 32;
/// Rows this long are worked where they lie, one by one, and not gathered into one run.
const LONG_ROW: usize = 64;
/// The size of a tile of such rows, if no operand is staged.
const UNSTAGED_TILE_LEN: usize = 8 << 10;

/// The inputs broadcast to the outputs' common shape. An output may coincide with an input.
pub fn map(host: &Host, map: Map, inputs: &[View], outputs: &[Output]) {
    let (formula, computed, params) = (map.formula(), map.computed(), map.params);
    assert!(
        inputs.len() == formula.inputs() && outputs.len() == formula.outputs(),
        "a formula got the wrong operand count"
    );
    if formula == &POWER && loops::scalar_value(inputs[1]) == Some(2.0) {
        return self::map(host, Map::new(&SQUARE, computed, params), &inputs[..1], outputs);
    }
    let outputs = Output::views(outputs);
    let lead = outputs[0];
    if lead.is_empty() {
        return;
    }
    let (run, computed) = narrow::of(formula, computed, params, inputs, lead.dtype())
        .unwrap_or_else(|| (loops::of(formula, computed), computed));
    let pass = Pass {
        host,
        formula,
        run,
        params,
        computed,
        yielded: formula.yielded(computed),
        outputs: outputs.len(),
    };
    let mut runs: Runs = [std::ptr::null_mut(); MAX_OPERANDS];
    // A bit for each operand that is not a packed run of the loop's type, and for each of those
    // that is not a scalar.
    let (mut unready, mut awkward) = (0_u8, 0_u8);
    for (i, view) in outputs.iter().chain(inputs).enumerate() {
        let is_output = i < outputs.len();
        runs[i] = view.first().cast_mut();
        if view.dtype() != if is_output { pass.yielded } else { computed }
            || !view.is_dense_like(&lead)
        {
            assert!(
                !is_output || view.shape() == lead.shape(),
                "a formula's outputs differ in shape"
            );
            unready |= 1 << i;
            awkward |= u8::from(is_output || view.len() != 1) << i;
        }
    }
    let last = outputs.len() + inputs.len() - 1;
    if unready == 1 << last
        && awkward == 0
        && lead.len() <= SHORT_LEN
        && let Some(word) = repeated_word(inputs[inputs.len() - 1], computed)
    {
        let mut repeated = [word; SHORT_LEN];
        runs[last] = repeated.as_mut_ptr().cast();
        // SAFETY: each run is packed, long enough, and of the loop's type.
        unsafe { run(&runs, lead.len(), params) }
    } else if unready == 0 && lead.len() <= TILE_LEN {
        // SAFETY: each view is a packed run of the loop's type.
        unsafe { run(&runs, lead.len(), params) }
    } else if awkward == 0 {
        // SAFETY: each view is a packed run of the loop's type, or one of the scalars.
        unsafe { pass.runs(&runs, inputs, unready, lead.len()) }
    } else {
        apply_by_tiles(&pass, inputs, outputs);
    }
}

/// Eight bytes of a run of floats that all equal a DOUBLE or LONG scalar, as ND4J's arguments are.
#[inline(always)]
fn repeated_word(scalar: View, dtype: DType) -> Option<u64> {
    let twice = |value: f32| u64::from(value.to_bits()) * (1 << 32 | 1);
    // SAFETY: the view has one element, of the type that is read.
    unsafe {
        match (scalar.dtype(), dtype) {
            (DType::F64, DType::F32) => Some(twice(*scalar.typed::<f64>() as f32)),
            (DType::I64, DType::F32) => Some(twice(*scalar.typed::<i64>() as f32)),
            (DType::F64, DType::F64) => Some((*scalar.typed::<f64>()).to_bits()),
            (DType::I64, DType::F64) => Some((*scalar.typed::<i64>() as f64).to_bits()),
            _ => None,
        }
    }
}

/// `outputs` are views of outputs.
fn apply_by_tiles(pass: &Pass, inputs: &[View], outputs: &[View]) {
    let lead = outputs[0];
    let mut views = [lead; MAX_OPERANDS];
    let views = &mut views[..outputs.len() + inputs.len()];
    for (view, operand) in views.iter_mut().zip(outputs.iter().chain(inputs)) {
        *view = *operand;
    }
    let mut patches = [Patch::of_dense(lead, 0); MAX_OPERANDS];
    if let Some(size) = as_one_tile(views, &mut patches) {
        // SAFETY: the patches cover the views.
        return Stage::with(|stage| unsafe { pass.tile(stage, &patches[..views.len()], size) });
    }
    let mut walk = Walk::new(views);
    let row = walk.axes()[0];
    let needs_no_stage = views.iter().enumerate().all(|(i, view)| {
        view.dtype() == pass.dtype_of(i) && row.strides[i] == view.dtype().width() as isize
    });
    if needs_no_stage && (LONG_ROW..=UNSTAGED_TILE_LEN).contains(&row.len) {
        walk.widen_tiles(UNSTAGED_TILE_LEN, row.len);
    } else if row.len >= LONG_ROW && walk.full_tile_columns() < LONG_ROW {
        walk.widen_tiles(TILE_LEN, LONG_ROW);
    }
    let work = lead.len() * views.len() * loops::work_of(pass.formula);
    pass.host.for_each_range(walk.tile_count(), work, &|tiles| {
        Stage::with(|stage| {
            // SAFETY: the patches are tiles of the views, and tasks have different tiles.
            walk.for_each_tile(tiles, |patches, size| unsafe { pass.tile(stage, patches, size) })
        });
    });
}

struct Pass<'a> {
    host: &'a Host,
    formula: &'a Formula,
    run: Loop,
    params: &'a Params,
    computed: DType,
    yielded: DType,
    outputs: usize,
}

impl Pass<'_> {
    #[inline]
    fn dtype_of(&self, operand: usize) -> DType {
        if operand < self.outputs { self.yielded } else { self.computed }
    }

    /// `scalars` has a bit for each operand that is one element of any type.
    ///
    /// # Safety
    /// The other runs, outputs first, are `len` packed elements of the loop's types.
    unsafe fn runs(&self, runs: &Runs, inputs: &[View], scalars: u8, len: usize) {
        let operands = self.outputs + inputs.len();
        let streams = operands - scalars.count_ones() as usize;
        let piece = if scalars == 0 { len } else { len.min(TILE_LEN) };
        let patches: [Patch; MAX_OPERANDS] =
            std::array::from_fn(|i| match i.checked_sub(self.outputs) {
                None => Patch::packed(runs[i], self.yielded, 0),
                Some(input) if scalars >> i & 1 == 1 => {
                    Patch { column_stride: 0, ..Patch::packed(runs[i], inputs[input].dtype(), 0) }
                }
                Some(_) => Patch::packed(runs[i], self.computed, 0),
            });
        let work = len * streams * loops::work_of(self.formula);
        self.host.for_each_range(len.div_ceil(simd::GROUP), work, &|groups| {
            Stage::with(|stage| {
                let (mut firsts, end) =
                    (patches.map(|patch| patch.first), len.min(groups.end * simd::GROUP));
                for i in (self.outputs..operands).filter(|i| scalars >> i & 1 == 1) {
                    // SAFETY: the patch repeats one element, and the piece fits a tile.
                    firsts[i] = unsafe {
                        stage.read(
                            i,
                            patches[i],
                            TileSize { rows: 1, columns: piece },
                            self.computed,
                        )
                    };
                }
                for start in (groups.start * simd::GROUP..end).step_by(piece) {
                    let runs = std::array::from_fn(|i| {
                        firsts[i].wrapping_offset(start as isize * patches[i].column_stride)
                    });
                    // SAFETY: the piece is inside each run, and tasks have different pieces.
                    unsafe { (self.run)(&runs, piece.min(end - start), self.params) };
                }
            });
        });
    }

    /// # Safety
    /// The patches, outputs first, are valid for `size`, and nothing else touches the outputs'
    /// meanwhile.
    #[inline]
    unsafe fn tile(&self, stage: &mut Stage, patches: &[Patch], size: TileSize) {
        let mut runs: Runs = [std::ptr::null_mut(); MAX_OPERANDS];
        let mut row_strides = [0; MAX_OPERANDS];
        let by_rows = size.rows > 1 && size.columns >= LONG_ROW;
        for (i, &patch) in patches.iter().enumerate() {
            let dtype = self.dtype_of(i);
            row_strides[i] = (size.columns * dtype.width()) as isize;
            runs[i] =
                if by_rows && patch.dtype == dtype && patch.column_stride == dtype.width() as isize
                {
                    row_strides[i] = patch.row_stride;
                    patch.first
                } else if i >= self.outputs {
                    // SAFETY: the caller vouches for the patch; an input changes only if it is an
                    // output too, and then each of its tiles is visited once.
                    unsafe { stage.read(i, patch, size, self.computed) }
                } else if patch.dtype == self.yielded && patch.is_packed(size) {
                    patch.first
                } else {
                    stage.slot(i, self.yielded, size).first
                };
        }
        // SAFETY: each row is packed and of the type that the loop was selected for, and unless
        // `by_rows` they adjoin.
        unsafe {
            if by_rows {
                for row in 0..size.rows as isize {
                    let runs =
                        std::array::from_fn(|i| runs[i].wrapping_offset(row * row_strides[i]));
                    (self.run)(&runs, size.columns, self.params);
                }
            } else {
                (self.run)(&runs, size.elements(), self.params);
            }
        }
        for (&run, &output) in runs.iter().zip(&patches[..self.outputs]) {
            if run != output.first {
                // SAFETY: from a slot to the caller's patch.
                unsafe {
                    stage.transfer(Patch::packed(run, self.yielded, size.columns), output, size)
                };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use nd4rs_spec::formulas::arithmetic::SUBTRACT;
    use nd4rs_spec::shared_type;
    use nd4rs_testing::{Sample, indices, random_shape};

    use super::*;

    #[test]
    fn one_exponent_serves_every_base() {
        let mut random = fastrand::Rng::with_seed(9);
        for (dtype, exponent) in [(DType::F32, 2), (DType::I16, 2), (DType::I32, 3)] {
            let x = Sample::new(&mut random, dtype, &[20], -9..10);
            let powers = Sample::new(&mut random, dtype, &[2, 20], 0..1);
            let power = Map::new(&POWER, dtype.computed_as(), &[0.0; _]);
            map(&Host::default(), power, &[x.view(), View::scalar(&exponent)], &[powers.output()]);
            let expected =
                x.values().into_iter().map(|x| (0..exponent).fold(1.0, |all, _| all * x));
            assert_eq!(powers.values(), expected.collect::<Vec<_>>().repeat(2));
        }
    }

    #[test]
    fn any_layouts_types_and_broadcasts_give_the_plain_result() {
        let host = &Host::with_threads(3);
        let mut random = fastrand::Rng::with_seed(5);
        let types = [DType::F32, DType::F64, DType::F16, DType::I8, DType::I64];
        for round in 0..nd4rs_testing::rounds(300) {
            let shape =
                if round == 0 && !cfg!(miri) { vec![257, 255] } else { random_shape(&mut random) };
            let smaller: Vec<usize> = shape[random.usize(0..=shape.len())..]
                .iter()
                .map(|&size| if random.bool() { size } else { 1 })
                .collect();
            let [x, y, z] = [&shape, &smaller, &shape].map(|shape| {
                let dtype = random.choice(types).unwrap();
                Sample::new(&mut random, dtype, shape, -50..50)
            });
            let expected: Vec<f64> =
                indices(&shape).iter().map(|index| x.at(index) - y.at(index)).collect();
            for target in [&z, &x] {
                let inputs = [x.view(), y.view()];
                let difference = Map::new(&SUBTRACT, shared_type(&inputs), &[0.0; _]);
                map(host, difference, &inputs, &[target.output()]);
                assert_eq!(target.values(), expected, "{:?} - {:?}", x.view(), y.view());
                target.assert_gaps_untouched();
            }
        }
    }
}
