//! Applies a [`Formula`] at every index. A formula is compiled only as a loop over packed runs; the driver here stages
//! whatever is strided, broadcast or of another type.

use nd4rs_core::walk::{MAX_OPERANDS, Patch, TileSize, Walk};
use nd4rs_core::{DType, Element, View};

use crate::copy::run_patch;
use crate::staging::Stage;
use crate::{parallel, simd};

/// The constants of one call, such as a slope or a learning rate.
pub type Params = [f64; 6];

/// The outputs' runs, then the inputs'.
pub(crate) type Runs = [*mut u8; MAX_OPERANDS];
pub(crate) type Loop = unsafe fn(&Runs, usize, &Params);

/// Up to this length an in-place loop, which does not vectorise, is still quicker than a trip through the stage.
const UNSTAGED_LEN: usize = 32;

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
    let is_ready = |view: &View, dtype| view.dtype() == dtype && view.is_dense_like(&lead);
    if let [output] = outputs
        && lead.len() <= UNSTAGED_LEN
        && is_ready(output, formula.yielded(computed))
        && inputs.iter().all(|input| is_ready(input, computed))
    {
        let mut runs: Runs = [output.first(); MAX_OPERANDS];
        runs[1..].iter_mut().zip(inputs).for_each(|(run, input)| *run = input.first());
        // SAFETY: each view is a packed run of the loop's type, and the loop reads an index before it writes there.
        return unsafe { run(&runs, lead.len(), params) };
    }
    let mut views = [lead; MAX_OPERANDS];
    let views = &mut views[..outputs.len() + inputs.len()];
    for (view, operand) in views.iter_mut().zip(outputs.iter().chain(inputs)) {
        *view = *operand;
    }
    let mut pass =
        Pass { run, params, computed, yielded: formula.yielded(computed), outputs: outputs.len(), aliased: 0 };
    for (i, output) in outputs.iter().enumerate() {
        assert!(i == 0 || output.shape() == lead.shape(), "a formula's outputs differ in shape");
        pass.aliased |= u8::from(views[i + 1..].iter().any(|other| other.overlaps(output))) << i;
    }

    let mut patches = [Patch::packed(lead.first(), computed, 0); MAX_OPERANDS];
    let is_one_run =
        views.iter().zip(&mut patches).all(|(view, patch)| run_patch(view, &lead).map(|run| *patch = run).is_some());
    if is_one_run {
        let size = TileSize { rows: 1, columns: lead.len() };
        // SAFETY: the patches cover the views.
        return Stage::with(|stage| unsafe { pass.tile(stage, &patches[..views.len()], size) });
    }
    let walk = Walk::new(views);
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
    /// A bit for each output that overlaps a later operand. It is staged, since loops vectorise only on disjoint runs.
    aliased: u8,
}

impl Pass<'_> {
    /// # Safety
    /// The patches, outputs first, are valid for `size`, and nothing else touches the outputs' meanwhile.
    #[inline]
    unsafe fn tile(&self, stage: &mut Stage, patches: &[Patch], size: TileSize) {
        let mut runs: Runs = [std::ptr::null_mut(); MAX_OPERANDS];
        for (i, &patch) in patches.iter().enumerate() {
            runs[i] = if i >= self.outputs {
                // SAFETY: the caller vouches for the patch; an input changes only if it is an output too, and then
                // each of its tiles is visited once.
                unsafe { stage.read(i, patch, size, self.computed) }
            } else if self.aliased & (1 << i) == 0 && patch.dtype == self.yielded && patch.is_packed(size) {
                patch.first
            } else {
                stage.slot(i, self.yielded, size).first
            };
        }
        // SAFETY: each run is packed, `size` long, and of the type that the loop was selected for.
        unsafe { (self.run)(&runs, size.elements(), self.params) };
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
/// `runs` holds `OUT` writable runs of `F::Yield`, then `IN` runs of `T`, each `len` long.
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
            for i in 0..len {
                let mut inputs = [T::default(); IN];
                for (input, run) in inputs.iter_mut().zip(&runs[OUT..]) {
                    // SAFETY: `i` is inside the run.
                    *input = unsafe { *run.cast::<T>().add(i) };
                }
                for (value, run) in F::at(inputs, &params).into_iter().zip(runs) {
                    // SAFETY: `i` is inside the run.
                    unsafe { *run.cast::<F::Yield>().add(i) = value };
                }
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
