//! Products that are large enough for the thin and the integer kernels, against plain loops.

use fastrand::Rng;
use nd4rs_core::DType::{self, BF16, Bool, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32};
use nd4rs_core::{Element, Layout, Order, Output, Tensor, f16, with_element};
use nd4rs_host::Host;
use nd4rs_spec::Gemm;

use super::gemm;

/// How a matrix lies: by rows, by columns, by rows with the last first, or with no packed runs.
const LAYOUTS: usize = 4;

/// A batch of matrices, in memory whose gaps hold values too.
struct Operand {
    memory: Tensor,
    layout: Layout,
    start: isize,
}

impl Operand {
    fn new(dtype: DType, shape: [usize; 3], lie: usize, mut value: impl FnMut() -> f64) -> Self {
        let [_, rows, columns] = shape.map(|size| size as isize);
        let (size, down, across) = match lie {
            0 => (rows * (columns + 1), columns + 1, 1),
            1 => ((rows + 1) * columns, 1, rows + 1),
            2 => (rows * columns, -columns, 1),
            _ => (2 * rows * columns, 2 * columns, 2),
        };
        let len = shape[0] * size as usize;
        let memory = Tensor::on_host(dtype, &[len], Order::RowMajor).unwrap();
        with_element!(dtype, T => {
            // SAFETY: the tensor's own elements.
            let all = unsafe { std::slice::from_raw_parts_mut(memory.output().typed::<T>(), len) };
            if dtype.is_float() {
                all.fill_with(|| value().convert());
            } else {
                all.fill_with(|| (value() as i64).convert());
            }
        });
        let layout = Layout::new(&shape, &[size, down, across]).unwrap();
        Self { memory, layout, start: (rows - 1) * (-down).max(0) }
    }

    fn output(&self) -> Output<'_> {
        self.memory.output().part(self.start, &self.layout)
    }

    /// All of the memory, gaps included.
    fn contents(&self) -> Vec<f64> {
        let view = self.memory.view();
        with_element!(view.dtype(), T => {
            // SAFETY: the tensor's own elements.
            let all = unsafe { std::slice::from_raw_parts(view.typed::<T>(), view.len()) };
            all.iter().map(|&element| element.convert()).collect()
        })
    }

    /// The place of a first element in the contents, and the strides from there.
    fn matrix(&self, number: usize) -> (isize, isize, isize) {
        let strides = self.layout.strides();
        let number = (number % self.layout.shape()[0]) as isize;
        (self.start + number * strides[0], strides[1], strides[2])
    }
}

/// Any value of an integer type, and often an extreme. Floats get integers, which sum exactly.
fn value(random: &mut Rng, dtype: DType) -> f64 {
    let top = 1 << (8 * dtype.width().min(4) - 1);
    (match random.u8(0..6) {
        any if dtype.is_float() => i64::from(any) - 2,
        0 => top,
        1 => top - 1,
        2 => -1,
        _ => random.i64(-top..top),
    }) as f64
}

fn check(random: &mut Rng, types: [DType; 3], lies: [usize; 3], [count, m, n, k]: [usize; 4]) {
    let shapes = [[count, m, k], [1, k, n], [count, m, n]];
    let [a, b, c] =
        [0, 1, 2].map(|i| Operand::new(types[i], shapes[i], lies[i], || value(random, types[i])));
    let alpha = if types[2].is_float() || random.bool() { -2 } else { (1 << 33) + 3 };
    let beta = random.i64(0..3);
    let [left, right] = [&a, &b].map(|operand| -> Vec<i64> {
        operand.contents().iter().map(|&value| value as i64).collect()
    });
    let mut expected = c.contents();
    for index in 0..count * m * n {
        let (number, row, column) = (index / n / m, (index / n % m) as isize, (index % n) as isize);
        let [x, y, z] = [&a, &b, &c].map(|operand| operand.matrix(number));
        let (mut i, mut j, mut dot) = (x.0 + row * x.1, y.0 + column * y.2, 0_i64);
        for _ in 0..k {
            dot = dot.wrapping_add(left[i as usize].wrapping_mul(right[j as usize]));
            (i, j) = (i + x.2, j + y.1);
        }
        let target = &mut expected[(z.0 + row * z.1 + column * z.2) as usize];
        let exact = dot.wrapping_mul(alpha).wrapping_add(beta * *target as i64);
        *target = with_element!(types[2], T => exact.convert::<T>().convert());
    }
    let product = Gemm::new(a.output().view(), b.output().view());
    let product = Gemm { alpha: alpha as f64, beta: beta as f64, ..product };
    gemm(&Host::with_threads(4), &product, c.output()).unwrap();
    assert!(c.contents() == expected, "{types:?} lying {lies:?}: {count} of {m}x{k}x{n}");
}

/// With the matrix on either side, and packed either way.
fn check_thin(random: &mut Rng, [matrix, vectors, result]: [DType; 3], sides: [usize; 4]) {
    let [count, rows, columns, k] = sides;
    for lie in [2 * random.usize(0..2), 1] {
        let [mut other, last] = [(); 2].map(|()| random.usize(0..LAYOUTS));
        if matrix == F32 {
            // One packed vector would be left to the tiles.
            other = LAYOUTS - 1;
        }
        if random.bool() {
            check(random, [matrix, vectors, result], [lie, other, last], sides);
        } else {
            let lies = [other, usize::from(lie != 1), last];
            check(random, [vectors, matrix, result], lies, [count, columns, rows, k]);
        }
    }
}

#[test]
fn thin_products_widen_their_matrix() {
    let random = &mut Rng::with_seed(14);
    let all = [[BF16; 3], [F16, F32, F32], [I8, U8, I32], [U8, I8, I8], [I32, I16, I32]];
    for vectors in [1, 2, 3, 5, 8] {
        for types in all {
            let rows = 128 * vectors + random.usize(0..70);
            let count = if vectors < 3 { 2 } else { 1 };
            let sides = [count, rows, vectors, random.usize(128..165)];
            check_thin(random, types, sides);
        }
    }
}

#[test]
fn thin_products_are_cut_along_both_sides() {
    let random = &mut Rng::with_seed(15);
    check_thin(random, [F32; 3], [1, 4099, 1, 515]);
    check_thin(random, [F64; 3], [1, 8197, 2, 131]);
    check_thin(random, [BF16, F32, F32], [1, 2051, 16, 130]);
    check_thin(random, [F16, F16, F32], [1, 33, 2, 32_771]);
}

#[test]
fn thin_products_round_alike_on_any_number_of_threads() {
    let random = &mut Rng::with_seed(16);
    for lie in 0..2 {
        let [a, b] = [[1, 1, 1031], [1, 1031, 517]]
            .map(|shape| Operand::new(BF16, shape, lie, || random.f64() - 0.5));
        let [alone, shared] = [1, 5].map(|threads| {
            let c = Operand::new(F32, [1, 1, 517], 2, || f64::NAN);
            let product = Gemm::new(a.output().view(), b.output().view());
            gemm(&Host::with_threads(threads), &product, c.output()).unwrap();
            c.contents()
        });
        assert!(alone == shared);
    }
}

#[test]
fn an_infinity_in_a_thin_product_stays_in_its_row() {
    let [m, k] = [131, 133];
    for lie in 0..2 {
        let a = Operand::new(F16, [1, m, k], lie, || 1.0);
        let (_, down, across) = a.matrix(0);
        let place = (m as isize - 5) * down + (k as isize - 7) * across;
        // SAFETY: an element of the matrix.
        unsafe { *a.output().typed::<f16>().offset(place) = f16::INFINITY };
        let [b, c] = [k, m].map(|len| Operand::new(F32, [1, len, 1], 2, || 1.0));
        let product = Gemm::new(a.output().view(), b.output().view());
        gemm(&Host::with_threads(1), &product, c.output()).unwrap();
        let mut expected = vec![k as f64; m];
        expected[4] = f64::INFINITY;
        assert_eq!(c.contents(), expected, "the last row comes first in the contents");
    }
}

#[test]
fn a_large_operand_is_converted_in_pieces() {
    let random = &mut Rng::with_seed(17);
    check(random, [F64, F16, F16], [0, 0, 1], [1, 1, 900, 1201]);
}

#[test]
fn integer_products_wrap_exactly() {
    let random = &mut Rng::with_seed(18);
    let pairs =
        [[I8, I8], [I8, U8], [U8, I8], [U8, U8], [I16, I16], [Bool, U8], [I32, I32], [U16, U32]];
    for [left, right] in pairs {
        for round in 0..LAYOUTS * LAYOUTS {
            let lies = [round % LAYOUTS, round / LAYOUTS, random.usize(0..LAYOUTS)];
            let result = random.choice([I32, I32, I32, U32, I8, I64]).unwrap();
            let sides = [3, 70, 50, 24].map(|end| random.usize(1..end));
            check(random, [left, right, result], lies, sides);
        }
        let lies = [(); 3].map(|()| random.usize(0..2));
        check(random, [left, right, I32], lies, [1, 33, 9, 2047]);
    }
}

#[test]
fn integer_products_are_cut_into_blocks_and_tasks() {
    let random = &mut Rng::with_seed(19);
    check(random, [I8, U8, I32], [0, 0, 1], [1, 259, 131, 21]);
    check(random, [I32, I32, I32], [1, 1, 0], [3, 67, 290, 41]);
    check(random, [I32, I32, I32], [1, 0, 1], [1, 131, 140, 117]);
}
