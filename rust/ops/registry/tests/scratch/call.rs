//! Calls of ops by name, with outputs that are allocated as Java allocates them.

use std::cell::{Cell, OnceCell};

use nd4rs_core::memory::{Contents, Intent, Storage};
use nd4rs_core::shape_cache::Shape;
use nd4rs_core::{DType, Element, Result, with_element};
use nd4rs_dispatch::Context;
use nd4rs_op::{Arguments, Identity, Op};
use nd4rs_ops::Operand;

pub struct Array {
    storage: Storage,
    shape: Shape,
}

impl Array {
    fn zeros(dtype: DType, shape: &[usize]) -> Result<Self> {
        let shape = Shape::row_major(dtype, shape)?;
        let storage = Storage::allocate(shape.layout().len() * dtype.width(), Contents::Zeros)?;
        Ok(Self { storage, shape })
    }

    /// Each element is `value` of its row-major place.
    pub fn new(dtype: DType, shape: &[usize], value: impl Fn(usize) -> usize) -> Self {
        let array = Self::zeros(dtype, shape).unwrap();
        with_element!(dtype, T => for place in 0..array.len() {
            let element: T = (value(place) as u64).convert();
            // SAFETY: an element of the storage, which is ours alone.
            unsafe { *array.storage.host().cast::<T>().add(place) = element }
        });
        array
    }

    pub fn vector(dtype: DType, values: &[usize]) -> Self {
        Self::new(dtype, &[values.len()], |place| values[place])
    }

    fn len(&self) -> usize {
        self.shape.layout().len()
    }

    pub fn bytes(&self) -> usize {
        self.storage.byte_len()
    }

    pub fn values(&self) -> Vec<f64> {
        let value = |place| {
            with_element!(self.shape.dtype().unwrap(), T => {
                // SAFETY: an element of the storage, which no op is writing.
                unsafe { *self.storage.host().cast::<T>().add(place) }.to_f64()
            })
        };
        (0..self.len()).map(value).collect()
    }

    pub fn operand(&self, intent: Intent) -> Operand<'_> {
        let (storage, shape) = (Some(&self.storage), &self.shape);
        Operand { storage, offset: 0, shape, intent: intent as i64 }
    }
}

/// Where a legacy op shares its name, this is the other.
pub fn op_named(name: &str) -> &'static Op {
    let named = nd4rs_ops::all().iter().filter(|op| op.name == name);
    named.min_by_key(|op| matches!(op.identity, Identity::Legacy(..))).expect(name)
}

pub struct Call<'a> {
    pub name: &'static str,
    inputs: Vec<&'a Array>,
    ints: Vec<i64>,
    floats: Vec<f64>,
}

pub fn call<'a>(name: &'static str, inputs: &[&'a Array], ints: &[i64]) -> Call<'a> {
    Call { name, inputs: inputs.to_vec(), ints: ints.to_vec(), floats: Vec::new() }
}

impl Call<'_> {
    pub fn floats(self, floats: &[f64]) -> Self {
        Self { floats: floats.to_vec(), ..self }
    }

    pub fn run(&self, cx: &Context) -> Result<Vec<Array>> {
        let (ints, floats, generator) = (&self.ints, &self.floats, &Cell::default());
        let arguments = Arguments { ints, floats, flags: &[], dtypes: &[], generator };
        let inputs: Vec<_> = self.inputs.iter().map(|input| input.operand(Intent::Read)).collect();
        let outputs = OnceCell::<Vec<Array>>::new();
        nd4rs_ops::execute_supplied(cx, op_named(self.name), &inputs, &arguments, |specs| {
            let arrays = specs.iter().map(|spec| Array::zeros(spec.dtype, &spec.shape));
            let arrays = arrays.collect::<Result<_>>()?;
            let arrays = outputs.get_or_init(|| arrays);
            Ok(arrays.iter().map(|array| array.operand(Intent::Overwrite)).collect())
        })?;
        Ok(outputs.into_inner().expect("the op has run"))
    }
}
