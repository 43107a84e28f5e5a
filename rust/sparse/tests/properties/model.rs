//! Dense arrays of doubles. Their elements are small integers, so that every type holds every
//! result exactly.

use fastrand::Rng;
use nd4rs_core::{DType, Element, Layout, Order, Output, Result, Tensor, View};
use nd4rs_host::Host;
use nd4rs_sparse::{Entries, Format, level1};

pub const TYPES: [DType; 3] = [DType::F16, DType::F32, DType::F64];

/// Fills the memory between the elements of an [`Operand`].
const GAP: f64 = 77.0;

pub fn host() -> Host {
    Host::with_threads(3)
}

pub fn for_each_seed(count: u64, mut check: impl FnMut(&mut Rng, DType)) {
    for seed in 0..count {
        println!("seed {seed}");
        check(&mut Rng::with_seed(seed), TYPES[seed as usize % TYPES.len()]);
    }
}

#[track_caller]
pub fn assert_refused<T>(cause: &str, result: Result<T>) {
    let message = result.err().unwrap_or_else(|| panic!("no error for {cause}")).to_string();
    assert!(message.contains(cause), "{message} lacks {cause}");
}

/// One side in twelve is empty.
pub fn any_shape(rng: &mut Rng, rank: usize) -> Vec<usize> {
    (0..rank).map(|_| rng.usize(..12).div_ceil(2)).collect()
}

/// In row-major order.
pub fn indices_of(shape: &[usize]) -> Vec<Vec<usize>> {
    let extend = |indices: Vec<Vec<usize>>, &side: &usize| {
        indices
            .iter()
            .flat_map(|index| (0..side).map(move |at| [index, &[at][..]].concat()))
            .collect()
    };
    shape.iter().fold(vec![vec![]], extend)
}

pub fn signed(numbers: &[usize]) -> Vec<i64> {
    numbers.iter().map(|&number| number as i64).collect()
}

pub fn tensor<T: Element>(elements: &[T], dtype: DType, shape: &[usize]) -> Tensor {
    let tensor = Tensor::on_host(dtype, shape, Order::RowMajor).unwrap();
    host().copy(View::of_slice(elements, tensor.view().layout()), tensor.output());
    tensor
}

/// What `export` writes to an array of this shape.
pub fn exported<T: Element>(shape: &[usize], export: impl FnOnce(Output) -> Result<()>) -> Vec<T> {
    let layout = Layout::dense(shape, Order::RowMajor).unwrap();
    let mut elements = vec![T::default(); layout.len()];
    export(Output::of_slice(&mut elements, &layout)).unwrap();
    elements
}

/// The coordinates of each entry, and the values.
pub fn listed(entries: &Entries) -> (Vec<Vec<i64>>, Vec<f64>) {
    let (nnz, rank) = (entries.nnz(), entries.shape().len());
    let joined: Vec<i64> =
        exported(&[nnz, rank], |target| entries.export_coordinates(&host(), target));
    let coordinates = (0..nnz).map(|k| joined[k * rank..][..rank].to_vec()).collect();
    (coordinates, exported(&[nnz], |target| entries.export_values(&host(), target)))
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dense {
    pub shape: Vec<usize>,
    pub elements: Vec<f64>,
}

impl Dense {
    pub fn new(shape: &[usize], elements: &[f64]) -> Self {
        Self { shape: shape.into(), elements: elements.into() }
    }

    pub fn of_formula(shape: &[usize], mut formula: impl FnMut(&[usize]) -> f64) -> Self {
        Self {
            shape: shape.into(),
            elements: indices_of(shape).iter().map(|index| formula(index)).collect(),
        }
    }

    /// Anything from no zero to nothing but zeros.
    pub fn random(rng: &mut Rng, shape: &[usize]) -> Self {
        let density = [0.0, 0.1, 0.3, 0.3, 0.6, 0.6, 1.0][rng.usize(..7)];
        Self::with_density(rng, shape, density)
    }

    pub fn with_density(rng: &mut Rng, shape: &[usize], density: f64) -> Self {
        let element = |_| {
            if rng.f64() < density {
                [-3.0, -2.0, -1.0, 1.0, 2.0, 3.0][rng.usize(..6)]
            } else {
                0.0
            }
        };
        Self {
            shape: shape.into(),
            elements: (0..shape.iter().product::<usize>()).map(element).collect(),
        }
    }

    pub fn of_any_rank(rng: &mut Rng) -> Self {
        let rank = [0, 1, 2, 2, 2, 3, 4][rng.usize(..7)];
        let shape = any_shape(rng, rank);
        Self::random(rng, &shape)
    }

    /// Also checks that the entries are in order, and that none repeats.
    pub fn of(entries: &Entries) -> Self {
        assert!(listed(entries).0.is_sorted_by(|a, b| a < b));
        let target = Tensor::on_host(entries.dtype(), entries.shape(), Order::ColumnMajor).unwrap();
        level1::to_dense(&host(), entries, target.output()).unwrap();
        Self::of_view(target.view())
    }

    fn of_view(view: View) -> Self {
        let fill = |target: Output| {
            host().copy(view, target);
            Ok(())
        };
        Self { shape: view.shape().into(), elements: exported(view.shape(), fill) }
    }

    pub fn offset(&self, index: &[usize]) -> usize {
        index.iter().zip(&self.shape).fold(0, |offset, (at, side)| offset * side + at)
    }

    pub fn at(&self, index: &[usize]) -> f64 {
        self.elements[self.offset(index)]
    }

    pub fn map(&self, formula: impl Fn(f64) -> f64) -> Self {
        self.zip(self, |x, _| formula(x))
    }

    pub fn zip(&self, other: &Self, formula: impl Fn(f64, f64) -> f64) -> Self {
        let elements =
            self.elements.iter().zip(&other.elements).map(|(&x, &y)| formula(x, y)).collect();
        Self { shape: self.shape.clone(), elements }
    }

    pub fn sum(&self) -> f64 {
        self.elements.iter().sum()
    }

    pub fn non_zeros(&self) -> usize {
        self.elements.iter().filter(|&&element| element != 0.0).count()
    }

    pub fn transposed(&self) -> Self {
        let reversed = |numbers: &[usize]| Vec::from_iter(numbers.iter().rev().copied());
        Self::of_formula(&reversed(&self.shape), |index| self.at(&reversed(index)))
    }

    /// In either format, if it is a matrix.
    pub fn sparse(&self, rng: &mut Rng, dtype: DType) -> Entries {
        let format = Format::csr_if(self.shape.len() == 2 && rng.bool());
        Entries::of_dense(&host(), self.operand(rng, dtype).view(), format).unwrap()
    }

    /// In row-major order, or with its axes in any order and with gaps.
    pub fn operand(&self, rng: &mut Rng, dtype: DType) -> Operand {
        let mut axes = Vec::from_iter((0..self.shape.len()).rev());
        let is_packed = rng.bool();
        if !is_packed {
            rng.shuffle(&mut axes);
        }
        let (mut strides, mut len) = (vec![0; axes.len()], 1);
        for axis in axes {
            len *= if is_packed { 1 } else { rng.usize(1..=2) };
            strides[axis] = len as isize;
            len *= self.shape[axis].max(1);
        }
        let memory = tensor(&vec![GAP; len + 2], dtype, &[len + 2]);
        let operand = Operand { memory, layout: Layout::new(&self.shape, &strides).unwrap() };
        host().copy(tensor(&self.elements, dtype, &self.shape).view(), operand.output());
        operand
    }
}

pub struct Operand {
    memory: Tensor,
    layout: Layout,
}

impl Operand {
    pub fn view(&self) -> View<'_> {
        self.memory.view().part(1, &self.layout)
    }

    pub fn output(&self) -> Output<'_> {
        self.memory.output().part(1, &self.layout)
    }

    /// Also checks that nothing was written between the elements.
    pub fn into_dense(self) -> Dense {
        let dense = Dense::of_view(self.view());
        host().copy(View::scalar(&GAP), self.output());
        assert!(Dense::of_view(self.memory.view()).elements.iter().all(|&element| element == GAP));
        dense
    }
}
