//! Applies a [`Formula`] at every index. A formula is compiled only as a loop over packed runs; the driver here stages
//! whatever is strided, broadcast or of another type.

use nd4rs_core::walk::{MAX_OPERANDS, Patch, TILE_LEN, TileSize, Walk};
use nd4rs_core::{DType, Element, View};

use crate::copy::as_one_tile;
use crate::staging::Stage;
use crate::{parallel, simd};

/// The constants of one call, such as a slope or a learning rate.
pub type Params = [f64; 6];

/// The outputs' runs, then the inputs'.
pub(crate) type Runs = [*mut u8; MAX_OPERANDS];
pub(crate) type Loop = unsafe fn(&Runs, usize, &Params);

/// Up to this length a scalar is repeated on the stack, and not in the stage.
const SHORT_LEN: usize = 32;
/// Rows this long are worked where they lie, one by one, and not gathered into one run.
const LONG_ROW: usize = 64;
/// The size of a tile of such rows, if no operand is staged.
const UNSTAGED_TILE_LEN: usize = 8 << 10;

/// A function of elements, with its loops. [`formula!`] makes one.
pub struct Formula {
    /// Names the formula's static, by which its CUDA twin is found.
    pub(crate) path: fn() -> &'static str,
    pub(crate) inputs: usize,
    pub(crate) outputs: usize,
    pub(crate) yields_bool: bool,
    /// For FLOAT and DOUBLE.
    pub(crate) real_loops: [Loop; 2],
    /// For INT, LONG and UINT64. Without these, integers are computed as DOUBLE.
    pub(crate) integer_loops: Option<[Loop; 3]>,
}

impl Formula {
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    pub fn outputs(&self) -> usize {
        self.outputs
    }

    pub fn yields_bool(&self) -> bool {
        self.yields_bool
    }

    /// The type that this formula works in, given the type that its operands share, and its loop for that type.
    #[inline]
    pub(crate) fn select(&self, shared: DType) -> (DType, Loop) {
        match (shared, self.integer_loops) {
            (DType::F32, _) => (shared, self.real_loops[0]),
            (DType::I32, Some(loops)) => (shared, loops[0]),
            (DType::I64, Some(loops)) => (shared, loops[1]),
            (DType::U64, Some(loops)) => (shared, loops[2]),
            _ => (DType::F64, self.real_loops[1]),
        }
    }

    #[inline]
    pub(crate) fn yielded(&self, computed: DType) -> DType {
        if self.yields_bool { DType::Bool } else { computed }
    }
}

/// The type that arithmetic on all of `inputs` works in.
#[inline]
pub fn shared_type(inputs: &[View]) -> DType {
    inputs.iter().fold(inputs[0].dtype(), |shared, input| shared.computed_with(input.dtype()))
}

/// Writes `formula` of the inputs, which broadcast to the outputs' common shape, working in [`shared_type`].
/// An output may coincide with an input.
#[inline]
pub fn apply(formula: &Formula, inputs: &[View], outputs: &[View], params: &Params) {
    apply_as(shared_type(inputs), formula, inputs, outputs, params);
}

/// As [`apply`], working in `shared`.
pub fn apply_as(shared: DType, formula: &Formula, inputs: &[View], outputs: &[View], params: &Params) {
    assert!(
        inputs.len() == formula.inputs && outputs.len() == formula.outputs,
        "a formula got the wrong operand count"
    );
    let lead = outputs[0];
    if lead.is_empty() {
        return;
    }
    let (computed, run) = formula.select(shared);
    if lead.can_be_on_device() && nd4rs_cuda::map::apply((formula.path)(), computed, inputs, outputs, params) {
        return;
    }
    let pass = Pass { run, params, computed, yielded: formula.yielded(computed), outputs: outputs.len() };
    let mut runs: Runs = [std::ptr::null_mut(); MAX_OPERANDS];
    // A bit for each operand that is not a packed run of the loop's type, and for each of those that is not a scalar.
    let (mut unready, mut awkward) = (0_u8, 0_u8);
    for (i, view) in outputs.iter().chain(inputs).enumerate() {
        let is_output = i < outputs.len();
        runs[i] = view.first();
        if view.dtype() != if is_output { pass.yielded } else { computed } || !view.is_dense_like(&lead) {
            assert!(!is_output || view.shape() == lead.shape(), "a formula's outputs differ in shape");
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

fn apply_by_tiles(pass: &Pass, inputs: &[View], outputs: &[View]) {
    let lead = outputs[0];
    let mut views = [lead; MAX_OPERANDS];
    let views = &mut views[..outputs.len() + inputs.len()];
    for (view, operand) in views.iter_mut().zip(outputs.iter().chain(inputs)) {
        *view = *operand;
    }
    let mut patches = [Patch::packed(lead.first(), pass.computed, 0); MAX_OPERANDS];
    if let Some(size) = as_one_tile(views, &mut patches) {
        // SAFETY: the patches cover the views.
        return Stage::with(|stage| unsafe { pass.tile(stage, &patches[..views.len()], size) });
    }
    let mut walk = Walk::new(views);
    let row = walk.axes()[0];
    let needs_no_stage = views
        .iter()
        .enumerate()
        .all(|(i, view)| view.dtype() == pass.dtype_of(i) && row.strides[i] == view.dtype().width() as isize);
    if needs_no_stage && (LONG_ROW..=UNSTAGED_TILE_LEN).contains(&row.len) {
        walk.widen_tiles(UNSTAGED_TILE_LEN, row.len);
    } else if row.len >= LONG_ROW && walk.full_tile_columns() < LONG_ROW {
        walk.widen_tiles(TILE_LEN, LONG_ROW);
    }
    parallel::for_each_range(walk.tile_count(), lead.len() * views.len(), &|tiles| {
        // SAFETY: the patches are tiles of the views, and tasks have different tiles.
        Stage::with(|stage| walk.for_each_tile(tiles, |patches, size| unsafe { pass.tile(stage, patches, size) }));
    });
}

struct Pass<'a> {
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
        let patches: [Patch; MAX_OPERANDS] = std::array::from_fn(|i| match i.checked_sub(self.outputs) {
            None => Patch::packed(runs[i], self.yielded, 0),
            Some(input) if scalars >> i & 1 == 1 => {
                Patch { column_stride: 0, ..Patch::packed(runs[i], inputs[input].dtype(), 0) }
            }
            Some(_) => Patch::packed(runs[i], self.computed, 0),
        });
        parallel::for_each_range(len.div_ceil(simd::GROUP), len * streams, &|groups| {
            Stage::with(|stage| {
                let (mut firsts, end) = (patches.map(|patch| patch.first), len.min(groups.end * simd::GROUP));
                for i in (self.outputs..operands).filter(|i| scalars >> i & 1 == 1) {
                    // SAFETY: the patch repeats one element, and the piece fits a tile.
                    firsts[i] =
                        unsafe { stage.read(i, patches[i], TileSize { rows: 1, columns: piece }, self.computed) };
                }
                for start in (groups.start * simd::GROUP..end).step_by(piece) {
                    let runs =
                        std::array::from_fn(|i| firsts[i].wrapping_offset(start as isize * patches[i].column_stride));
                    // SAFETY: the piece is inside each run, and tasks have different pieces.
                    unsafe { (self.run)(&runs, piece.min(end - start), self.params) };
                }
            });
        });
    }

    /// # Safety
    /// The patches, outputs first, are valid for `size`, and nothing else touches the outputs' meanwhile.
    #[inline]
    unsafe fn tile(&self, stage: &mut Stage, patches: &[Patch], size: TileSize) {
        let mut runs: Runs = [std::ptr::null_mut(); MAX_OPERANDS];
        let mut row_strides = [0; MAX_OPERANDS];
        let by_rows = size.rows > 1 && size.columns >= LONG_ROW;
        for (i, &patch) in patches.iter().enumerate() {
            let dtype = self.dtype_of(i);
            row_strides[i] = (size.columns * dtype.width()) as isize;
            runs[i] = if by_rows && patch.dtype == dtype && patch.column_stride == dtype.width() as isize {
                row_strides[i] = patch.row_stride;
                patch.first
            } else if i >= self.outputs {
                // SAFETY: the caller vouches for the patch; an input changes only if it is an output too, and then
                // each of its tiles is visited once.
                unsafe { stage.read(i, patch, size, self.computed) }
            } else if patch.dtype == self.yielded && patch.is_packed(size) {
                patch.first
            } else {
                stage.slot(i, self.yielded, size).first
            };
        }
        // SAFETY: each row is packed and of the type that the loop was selected for, and unless `by_rows` they adjoin.
        unsafe {
            if by_rows {
                for row in 0..size.rows as isize {
                    let runs = std::array::from_fn(|i| runs[i].wrapping_offset(row * row_strides[i]));
                    (self.run)(&runs, size.columns, self.params);
                }
            } else {
                (self.run)(&runs, size.elements(), self.params);
            }
        }
        for (&run, &output) in runs.iter().zip(&patches[..self.outputs]) {
            if run != output.first {
                // SAFETY: from a slot to the caller's patch.
                unsafe { stage.transfer(Patch::packed(run, self.yielded, size.columns), output, size) };
            }
        }
    }
}

/// A formula's value at one index.
pub(crate) trait Pointwise<T, const IN: usize, const OUT: usize> {
    type Yield: Element;

    fn at(inputs: [T; IN], params: &Params) -> [Self::Yield; OUT];
}

/// # Safety
/// `runs` holds `OUT` writable runs of `F::Yield`, then `IN` runs of `T`, each `len` long. Two runs are the same or apart.
pub(crate) unsafe fn run_loop<F, T, const IN: usize, const OUT: usize>(runs: &Runs, len: usize, params: &Params)
where
    F: Pointwise<T, IN, OUT>,
    T: Element,
{
    simd::dispatch(
        #[inline(always)]
        || {
            // Local copies, so that the compiler knows the loop's stores cannot change them.
            let (runs, params) = (*runs, *params);
            let (outputs, inputs) =
                (std::array::from_fn(|i| runs[i].cast()), std::array::from_fn(|i| runs[OUT + i].cast_const().cast()));
            // SAFETY: the caller's guarantees.
            unsafe {
                simd::map(
                    inputs,
                    outputs,
                    len,
                    #[inline(always)]
                    |inputs| F::at(inputs, &params),
                );
            }
        },
    );
}

/// Makes a [`Formula`] from an expression, in which `T` is the type being worked in.
///
/// The first word is `Number`, or `Real` for a function of floats only. `-> bool` marks a test, and `-> [3]` three
/// outputs. A name after `;` receives the [`Params`].
macro_rules! formula {
    ($domain:ident, |$($x:ident),+ $(; $params:ident)?| $body:expr) => {
        formula!(@build $domain, T, false, 1, [$($x),+], [$($params)?], [$body])
    };
    ($domain:ident -> bool, |$($x:ident),+ $(; $params:ident)?| $body:expr) => {
        formula!(@build $domain, nd4rs_core::Bool, true, 1, [$($x),+], [$($params)?], [nd4rs_core::Bool::from($body)])
    };
    ($domain:ident -> [$outputs:literal], |$($x:ident),+ $(; $params:ident)?| $body:expr) => {
        formula!(@build $domain, T, false, $outputs, [$($x),+], [$($params)?], $body)
    };
    (@build $domain:ident, $yield:ty, $is_test:literal, $outputs:literal, [$($x:ident),+], [$($params:ident)?], $body:expr) => {{
        use $crate::elementwise::{Formula, Params, Pointwise, run_loop};
        const IN: usize = [$(stringify!($x)),+].len();
        struct This;
        impl<T: $crate::number::$domain> Pointwise<T, IN, $outputs> for This {
            type Yield = $yield;

            #[inline(always)]
            fn at([$($x),+]: [T; IN], _params: &Params) -> [$yield; $outputs] {
                $(let $params = _params;)?
                $body
            }
        }
        Formula {
            path: std::any::type_name::<This>,
            inputs: IN,
            outputs: $outputs,
            yields_bool: $is_test,
            real_loops: [run_loop::<This, f32, IN, $outputs>, run_loop::<This, f64, IN, $outputs>],
            integer_loops: formula!(@integers $domain, $outputs),
        }
    }};
    (@integers Real, $outputs:literal) => { None };
    (@integers Number, $outputs:literal) => {
        Some([run_loop::<This, i32, IN, $outputs>, run_loop::<This, i64, IN, $outputs>, run_loop::<This, u64, IN, $outputs>])
    };
}

pub(crate) use formula;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formulas::arithmetic::SUBTRACT;
    use crate::testing::{Sample, indices, random_shape};

    #[test]
    fn any_layouts_types_and_broadcasts_give_the_plain_result() {
        parallel::set_threads(3);
        let mut random = fastrand::Rng::with_seed(5);
        let types = [DType::F32, DType::F64, DType::F16, DType::I8, DType::I64];
        for round in 0..300 {
            let shape = if round == 0 { vec![257, 255] } else { random_shape(&mut random) };
            let smaller: Vec<usize> = shape[random.usize(0..=shape.len())..]
                .iter()
                .map(|&size| if random.bool() { size } else { 1 })
                .collect();
            let [x, y, z] = [&shape, &smaller, &shape].map(|shape| {
                let dtype = random.choice(types).unwrap();
                Sample::new(&mut random, dtype, shape, -50..50)
            });
            let expected: Vec<f64> = indices(&shape).iter().map(|index| x.at(index) - y.at(index)).collect();
            for target in [&z, &x] {
                apply(&SUBTRACT, &[x.view(), y.view()], &[target.view()], &Params::default());
                assert_eq!(target.values(), expected, "{:?} - {:?}", x.view(), y.view());
                target.assert_gaps_untouched();
            }
        }
    }
}
