//! Seeded changes to a call. Few at a time let it pass most checks, and so reach the last ones and
//! the kernel.

use fastrand::Rng;
use nd4rs_core::DType;

use crate::plan::{Array, Lie, Plan};

const SMALL_INTS: [i64; 10] = [0, 0, 1, 1, 2, 3, 5, -1, -2, -7];
const LARGE_INTS: [i64; 10] = [
    99,
    70_000,
    1_000_000_000,
    i32::MAX as i64,
    i32::MIN as i64,
    1 << 32,
    1 << 40,
    (1 << 62) + 1,
    i64::MAX,
    i64::MIN,
];
const ODD_FLOATS: [f64; 9] =
    [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 0.5, 1e-30, 1e30, -1e30, f64::MAX];
const LIES: [Lie; 11] = {
    use Lie::*;
    [
        ColumnMajor,
        ColumnMajor,
        ColumnMajor,
        WithGaps,
        WithGaps,
        WithGaps,
        Backwards,
        Repeated,
        Overhanging,
        Misaligned,
        Closed,
    ]
};

pub struct Spoiler(pub Rng);

impl Spoiler {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.0.usize(..items.len())]
    }

    fn int(&mut self) -> i64 {
        if self.0.bool() { self.pick(&SMALL_INTS) } else { self.pick(&LARGE_INTS) }
    }

    fn float(&mut self) -> f64 {
        if self.0.bool() { self.int() as f64 } else { self.pick(&ODD_FLOATS) }
    }

    fn side(&mut self) -> usize {
        self.pick(&[0, 0, 1, 1, 2, 3, 4, 17, 67])
    }

    fn any_array(&mut self) -> Array {
        let shape: Vec<usize> = (0..self.0.usize(..5)).map(|_| self.0.usize(..4)).collect();
        Array::new(self.pick(DType::ALL), &shape, &[self.pick(&SMALL_INTS) as f64, 1.0])
    }

    /// Changes, adds or removes an item.
    fn list<T>(&mut self, items: &mut Vec<T>, any: fn(&mut Self) -> T) {
        let (at, item) = (self.0.usize(..items.len().max(1)), any(self));
        match self.0.u8(..8) {
            _ if items.is_empty() => items.push(item),
            0 => items.push(item),
            1 => drop(items.remove(at)),
            2 => items.truncate(at),
            _ => items[at] = item,
        }
    }

    fn array(&mut self, array: &mut Array) {
        match self.0.u8(..9) {
            0 => array.dtype = self.pick(DType::ALL),
            1 | 2 => array.lie = self.pick(&LIES),
            3 | 4 => self.list(&mut array.shape, Self::side),
            5 => array.shape.insert(0, 1),
            6 => array.values = vec![self.float()],
            _ => self.list(&mut array.values, Self::float),
        }
    }

    fn one_of(&mut self, arrays: &mut Vec<Array>) {
        if arrays.is_empty() || self.0.u8(..8) == 0 {
            return self.list(arrays, Self::any_array);
        }
        let at = self.0.usize(..arrays.len());
        self.array(&mut arrays[at]);
    }

    /// Changes every input alike, so that they still agree.
    fn all_of(&mut self, inputs: &mut [Array]) {
        let sides: Vec<usize> =
            inputs.iter().flat_map(|input| input.shape.clone()).chain([1]).collect();
        let old_side = self.pick(&sides);
        let side = self.side();
        let dtype = self.pick(DType::ALL);
        let lie = self.pick(&LIES[..7]);
        let change = self.0.u8(..5);
        for input in inputs {
            match change {
                0 if input.dtype.is_float() => input.dtype = dtype,
                1 => input.lie = lie,
                2.. => input
                    .shape
                    .iter_mut()
                    .filter(|any| **any == old_side)
                    .for_each(|any| *any = side),
                _ => {}
            }
        }
    }

    /// The same array, one that broadcasts to it, a scalar, or any.
    fn kin_of(&mut self, array: &Array) -> Array {
        let mut kin = array.clone();
        match (self.0.u8(..6), self.0.choice(0..kin.shape.len())) {
            (0, Some(axis)) => kin.shape[axis] = 1,
            (1, Some(axis)) => drop(kin.shape.drain(..=axis)),
            (2, _) => kin.shape.clear(),
            (3, _) => kin = self.any_array(),
            _ => {}
        }
        kin
    }

    /// Replaces every operand, with arrays that often agree.
    fn start_afresh(&mut self, plan: &mut Plan) {
        let common = self.any_array();
        for (arrays, most) in [(&mut plan.inputs, 4), (&mut plan.outputs, 3)] {
            *arrays = (0..self.0.u8(1..=most).min(self.0.u8(1..=most)))
                .map(|_| self.kin_of(&common))
                .collect();
        }
        if self.0.bool() {
            plan.ints = (0..self.0.u8(..3)).map(|_| self.pick(&SMALL_INTS)).collect();
        }
    }

    pub fn inputs_and_arguments(&mut self, plan: &mut Plan) {
        plan.keeps_outputs = self.0.u8(..4) == 0;
        if self.0.u8(..5) == 0 {
            return self.start_afresh(plan);
        }
        for _ in 0..self.pick(&[0, 1, 1, 1, 1, 2, 2, 3, 6]) {
            match self.0.u8(..14) {
                0..=4 => self.one_of(&mut plan.inputs),
                5..=7 => self.all_of(&mut plan.inputs),
                8..=10 => self.list(&mut plan.ints, Self::int),
                11 => self.list(&mut plan.floats, Self::float),
                12 => self.list(&mut plan.flags, |spoiler| spoiler.0.i64(0..2)),
                _ => self.list(&mut plan.dtypes, |spoiler| spoiler.0.i64(-1..20)),
            }
        }
    }

    pub fn outputs(&mut self, plan: &mut Plan) {
        match self.0.u8(..10) {
            0..=2 => self.one_of(&mut plan.outputs),
            3 => {
                plan.alias =
                    self.0.choice(0..plan.outputs.len()).zip(self.0.choice(0..plan.inputs.len()))
            }
            _ => {}
        }
    }
}
