//! As `twin_tests`, for the kernels that take whole steps of a graph.

use fastrand::Rng;
use nd4rs_core::{DType, Layout, Order, Output, Result, Tensor, View};
use nd4rs_spec::formulas::arithmetic::{ADD, CLIP, MULTIPLY};
use nd4rs_spec::{Attention, Dense, Epilogue, LayerNorm, Params, UndefinedRows, leading_params};
use nd4rs_testing::Sample;

use crate::twin_tests::{assert_twins, on_gpu};
use crate::{Context, elements_of};

const REALS: [DType; 3] = [DType::F32, DType::F64, DType::F16];

fn tensor_of(dtype: DType, shape: &[usize], values: &[f64]) -> Tensor {
    let tensor = Tensor::on_host(dtype, shape, Order::RowMajor).unwrap();
    Context::default().write_values(values, tensor.output()).unwrap();
    tensor
}

/// What a kernel writes on the GPU, into a dense array like its first input.
fn result_on_gpu(
    inputs: &[&Tensor],
    kernel: impl Fn(&Context, &[View], Output) -> Result<()>,
) -> Vec<f64> {
    let first = inputs[0].view();
    let result = tensor_of(first.dtype(), first.shape(), &vec![7.0; first.len()]);
    let views: Vec<Output> = inputs.iter().chain([&&result]).map(|it| it.output()).collect();
    on_gpu(&views, kernel);
    elements_of(result.view()).unwrap()
}

fn assert_near(found: &[f64], expected: &[f64], case: &str) {
    let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-6 || (a.is_nan() && b.is_nan());
    let are_near = found.len() == expected.len() && found.iter().zip(expected).all(is_near);
    assert!(are_near, "{found:?} is not {expected:?} for {case}");
}

#[test]
#[ignore = "needs a GPU"]
fn layer_norms() {
    let random = &mut Rng::with_seed(21);
    let shapes: [&[usize]; 9] = [
        &[1],
        &[5, 1],
        &[70, 3],
        &[3, 5, 64],
        &[9, 65],
        &[5, 384],
        &[2, 4099],
        &[2, 3, 7, 5],
        &[20_011, 2],
    ];
    for (round, shape) in shapes.into_iter().flat_map(|shape| [shape; 6]).enumerate() {
        let (dtype, is_centred) = (REALS[round % 3], random.bool());
        let batch_rank = shape.len() - random.usize(1..=shape.len().min(2));
        let x = Sample::new(random, dtype, shape, -9..30);
        let [gain, shift] =
            [(); 2].map(|()| Sample::new(random, dtype, &shape[batch_rank..], -2..3));
        let (has_gain, has_shift) = (random.bool(), random.bool());
        let is_packed = round % 2 == 0;
        assert_twins(random, &[&x, &gain, &shift], dtype, shape, |cx, v, output| {
            let (gain, shift) = (has_gain.then_some(v[1]), has_shift.then_some(v[2]));
            let norm = LayerNorm { x: v[0], batch_rank, gain, shift, epsilon: 0.25, is_centred };
            if !is_packed {
                return cx.layer_norm(&norm, output);
            }
            let x = cx.duplicate(v[0], dtype, Order::RowMajor)?;
            let result = cx.scratch(dtype, shape, Order::RowMajor)?;
            cx.layer_norm(&LayerNorm { x: x.view(), ..norm }, result.output())?;
            cx.copy(result.view(), output)
        });
    }
}

#[test]
#[ignore = "needs a GPU"]
fn layer_norms_at_extreme_values() {
    const SIGNS: [f64; 4] = [1.0, -1.0, -1.0, 1.0];
    for (dtype, huge, tiny) in [(DType::F32, 3e38, 1e-30), (DType::F64, 1.7e308, 1e-200)] {
        // Each lane has an ordinary one beside it, in the same block.
        let check = |lane: [f64; 4], epsilon: Option<f64>, expected: [f64; 4]| {
            let x = tensor_of(dtype, &[2, 4], &[lane, SIGNS.map(|it| it * 1e4)].concat());
            let gain = tensor_of(dtype, &[4], &[1.0; 4]);
            let found = result_on_gpu(&[&x, &gain], |cx, v, output| match epsilon {
                Some(epsilon) => {
                    let (x, gain) = (v[0], Some(v[1]));
                    let norm = LayerNorm {
                        x,
                        batch_rank: 1,
                        gain,
                        shift: None,
                        epsilon,
                        is_centred: true,
                    };
                    cx.layer_norm(&norm, output)
                }
                None => cx.standardise_rows(v[0], v[1], None, output).map(|ran| assert!(ran)),
            });
            assert_near(&found, &[expected, SIGNS].concat(), &format!("{lane:?}, {epsilon:?}"));
        };
        for epsilon in [Some(1e-5), None] {
            check(SIGNS.map(|it| it * huge), epsilon, SIGNS);
            check(SIGNS.map(|it| it * 1e25), epsilon, SIGNS);
            check(SIGNS.map(|it| 1e9 + it * 1024.0), epsilon, SIGNS);
            check([huge; 4], epsilon, [0.0; 4]);
            check([0.1; 4], epsilon, [0.0; 4]);
            check([1.0, f64::INFINITY, 2.0, 3.0], epsilon, [f64::NAN; 4]);
            check([f64::NAN, 1.0, 2.0, 3.0], epsilon, [f64::NAN; 4]);
        }
        check(SIGNS.map(|it| it * tiny), Some(1e-5), [0.0; 4]);
        check(SIGNS.map(|it| it * tiny), None, SIGNS);
        check([0.1; 4], Some(0.0), [f64::NAN; 4]);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn standardised_rows() {
    let random = &mut Rng::with_seed(22);
    for (round, shape) in [[3, 1], [40, 2], [7, 33], [3, 700]].repeat(2).into_iter().enumerate() {
        let dtype = REALS[round / 4];
        let x = Sample::new(random, dtype, &shape, 0..4);
        let [gain, shift] = [(); 2].map(|()| Sample::new(random, dtype, &[1, shape[1]], -2..3));
        assert_twins(random, &[&x, &gain, &shift], dtype, &shape, |cx, v, output| {
            let has_run = cx.standardise_rows(v[0], v[1], Some(v[2]), output)?;
            assert_eq!(has_run, cx.is_on_gpu());
            if !has_run {
                cx.standardise(v[0], &[false, true], output)?;
                cx.map(&MULTIPLY, &[output.view(), v[1]], &[output], &Params::default())?;
                cx.map(&ADD, &[output.view(), v[2]], &[output], &Params::default())?;
            }
            Ok(())
        });
    }
}

#[test]
#[ignore = "needs a GPU"]
fn dense_products() {
    let random = &mut Rng::with_seed(23);
    let limits = &leading_params(&[0.0, 6.0]);
    for round in 0..20 {
        let dtype = REALS[round % 2];
        let [examples, len, depth, columns] = [(); 4].map(|()| random.usize(1..6));
        let shape = [examples, len, columns];
        let shapes =
            [&[examples * len, depth][..], &[1, depth, columns], &[columns], &shape[round % 3..]];
        let [rows, panels, bias, residual] = shapes.map(|it| Sample::new(random, dtype, it, -2..3));
        assert_twins(
            random,
            &[&rows, &panels, &bias, &residual],
            dtype,
            &shape,
            |cx, v, output| {
                let activation = Some((&CLIP, limits));
                let epilogue =
                    &Epilogue { scale: None, bias: Some(v[2]), residual: Some(v[3]), activation };
                let result = cx.scratch(dtype, &shape, Order::RowMajor)?;
                cx.dense(&Dense { rows: v[0], panels: v[1], epilogue }, result.output())?;
                cx.copy(result.view(), output)
            },
        );
    }
}

#[test]
#[ignore = "needs a GPU"]
fn attention_in_blocks() {
    let random = &mut Rng::with_seed(24);
    for round in 0..30 {
        let dtype = REALS[round % 3];
        let [examples, heads, len, keys, depth, width] = [(); 6].map(|()| random.usize(1..6));
        let shape = |rows, columns| [examples, heads, rows, columns];
        let shapes = [shape(len, depth), shape(depth, keys), shape(keys, width), shape(len, keys)];
        let inputs = shapes.map(|it| Sample::new(random, dtype, &it, -2..3));
        let (height, biases) = (random.usize(1..6), random.usize(0..3));
        assert_twins(random, &inputs.each_ref(), dtype, &shape(len, width), |cx, v, output| {
            let attention = Attention {
                queries: v[0],
                keys: v[1],
                values: v[2],
                biases: &[v[3]; 2][..biases],
                scale: 0.5,
                undefined_rows: UndefinedRows::Nan,
            };
            match cx.is_on_gpu() {
                true => cx.attend_in_blocks(&attention, height, output),
                false => cx.attention(&attention, output),
            }
        });
    }
}

#[test]
#[ignore = "needs a GPU"]
fn attention_of_queries_whose_scores_have_no_softmax() {
    const HIDDEN: f64 = f64::NEG_INFINITY;
    let queries = tensor_of(DType::F32, &[1, 3, 1], &[1.0; 3]);
    let pair = tensor_of(DType::F32, &[1, 2, 1], &[3.0, 5.0]);
    let bias = tensor_of(DType::F32, &[1, 3, 2], &[HIDDEN, 0.0, HIDDEN, HIDDEN, HIDDEN, f64::NAN]);
    let turned = Layout::dense(&[1, 1, 2], Order::RowMajor).unwrap();
    for (undefined_rows, expected) in [
        (UndefinedRows::Nan, [5.0, f64::NAN, f64::NAN]),
        (UndefinedRows::Zero, [5.0, 0.0, 0.0]),
        (UndefinedRows::ZeroIfMasked, [5.0, 0.0, f64::NAN]),
    ] {
        let found = result_on_gpu(&[&queries, &pair, &bias], |cx, v, output| {
            let (queries, keys, values) = (v[0], v[1].relaid(&turned), v[1]);
            let attention =
                Attention { queries, keys, values, biases: &v[2..], scale: 1.0, undefined_rows };
            cx.attention(&attention, output)
        });
        assert_near(&found, &expected, "attention");
    }
}
