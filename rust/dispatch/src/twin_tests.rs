//! Each kernel against its CUDA twin, on seeded arrays in awkward layouts. Gradle runs these on the
//! simulated device, and on a real one.

use std::sync::Once;

use fastrand::Rng;
use nd4rs_core::memory::{Intent, Residence, Storage};
use nd4rs_core::{DType, Output, Result, View, device};
use nd4rs_spec::formulas::arithmetic::{ABS, CLIP, MULTIPLY, SUBTRACT};
use nd4rs_spec::formulas::totals::MEAN;
use nd4rs_spec::{
    Channels, Conv, ConvPass, Epilogue, Fold, Gemm, IndexReduction, Lrn, Params, Pooling,
    Reduction, Slide, leading_params,
};
use nd4rs_testing::{Sample, random_shape};

use crate::{Context, Host};

const TYPES: [DType; 5] = [DType::F32, DType::F64, DType::F16, DType::I8, DType::U64];

/// Shapes that make blocks loop, and lanes split.
const LARGE: [&[usize]; 5] = [&[70_001], &[3, 20_011], &[20_011, 3], &[301, 203], &[5, 4099, 2]];

/// The last array is the output.
pub(crate) fn on_gpu(views: &[Output], kernel: impl Fn(&Context, &[View], Output) -> Result<()>) {
    static ATTACH: Once = Once::new();
    ATTACH.call_once(|| nd4rs_cuda::attach().unwrap());
    // SAFETY: a sample's strides are positive, so these are its bytes.
    let borrow = |view: &Output| unsafe {
        Storage::borrow(view.first(), view.reach().len() * view.dtype().width())
    };
    let storages: Vec<Storage> = views.iter().map(borrow).collect();
    let residences: Vec<Residence> = storages
        .iter()
        .map(|storage| Residence::new(storage, 0..storage.byte_len(), Intent::Write).unwrap())
        .collect();
    let placed: Vec<Output> =
        views.iter().zip(&residences).map(|(view, residence)| view.residing(residence)).collect();
    let cx = Context::new(Host::default(), Some(device::by_id(0).unwrap()));
    let (&output, inputs) = placed.split_last().unwrap();
    kernel(&cx, Output::views(inputs), output).unwrap();
    assert!(!cx.has_fallen_back(), "{views:?} ran on the CPU");
    residences.iter().for_each(|residence| residence.settle().unwrap());
}

/// The kernel gets the inputs, then an output that holds ones and may lie differently on the two
/// sides.
pub(crate) fn assert_twins(
    random: &mut Rng,
    inputs: &[&Sample],
    dtype: DType,
    shape: &[usize],
    kernel: impl Fn(&Context, &[View], Output) -> Result<()>,
) {
    let [expected, found] = [(); 2].map(|()| Sample::new(random, dtype, shape, 1..2));
    let views =
        |output| inputs.iter().copied().chain([output]).map(Sample::output).collect::<Vec<_>>();
    let plain: Vec<View> = inputs.iter().map(|input| input.view()).collect();
    kernel(&Context::default(), &plain, expected.output()).unwrap();
    on_gpu(&views(&found), kernel);
    found.assert_gaps_untouched();
    let tolerance = if dtype == DType::F16 { 1e-3 } else { 1e-5 };
    for (i, (found, expected)) in found.values().into_iter().zip(expected.values()).enumerate() {
        let is_close =
            found == expected || (found - expected).abs() <= tolerance * expected.abs().max(1.0);
        assert!(is_close, "element {i} is {found}, not {expected}, for {plain:?}");
    }
}

fn shapes(random: &mut Rng) -> Vec<Vec<usize>> {
    LARGE.iter().map(|shape| shape.to_vec()).chain((0..60).map(|_| random_shape(random))).collect()
}

fn broadcastable(random: &mut Rng, shape: &[usize]) -> Vec<usize> {
    shape[random.usize(0..=shape.len())..]
        .iter()
        .map(|&side| if random.bool() { side } else { 1 })
        .collect()
}

#[test]
#[ignore = "needs a GPU"]
fn formulas() {
    let random = &mut Rng::with_seed(1);
    for shape in shapes(random) {
        let smaller = broadcastable(random, &shape);
        let types = [(); 3].map(|()| random.choice(TYPES).unwrap());
        let [x, y] = [(0, &shape), (1, &smaller)]
            .map(|(i, shape)| Sample::new(random, types[i], shape, 0..50));
        assert_twins(random, &[&x, &y], types[2], &shape, |cx, v, output| {
            cx.map(&SUBTRACT, v, &[output], &Params::default())
        });
    }
}

#[test]
#[ignore = "needs a GPU"]
fn reductions_and_lanes() {
    let random = &mut Rng::with_seed(2);
    let reductions = [
        Reduction { map: None, fold: Fold::Sum, finish: None },
        Reduction { map: Some(&ABS), fold: Fold::Max, finish: None },
        Reduction { map: Some(&MULTIPLY), fold: Fold::Sum, finish: Some(&MEAN) },
    ];
    for shape in shapes(random) {
        let dtype = random.choice(TYPES).unwrap();
        let [x, y] = [(); 2].map(|()| Sample::new(random, dtype, &shape, 0..9));
        for (round, reduction) in reductions.into_iter().enumerate() {
            let along: Vec<bool> =
                (0..shape.len()).map(|axis| round == 2 || axis % 2 == round).collect();
            let kept: Vec<usize> = shape
                .iter()
                .zip(&along)
                .map(|(&side, &gone)| if gone { 1 } else { side })
                .collect();
            let count = reduction.map.map_or(1, |map| map.inputs());
            assert_twins(random, &[&x, &y], DType::F64, &kept, |cx, v, output| {
                cx.reduce(reduction, &v[..count], &along, &Params::default(), output)
            });
            assert_twins(random, &[&x], DType::I64, &kept, |cx, v, output| {
                cx.index_of(IndexReduction::Largest, v[0], &along, output)
            });
            let gradient =
                if round == 1 { Context::standardise_gradient } else { Context::softmax_gradient };
            assert_twins(random, &[&x, &y], DType::F32, &shape, |cx, v, output| {
                gradient(cx, v[0], v[1], &along, output)
            });
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn products() {
    let random = &mut Rng::with_seed(3);
    for _ in 0..150 {
        let batch: Vec<usize> = (0..random.usize(0..3)).map(|_| random.usize(1..4)).collect();
        let [m, n, k] = [(); 3].map(|()| random.choice([1, 2, 5, 17]).unwrap());
        let dtype = random.choice([DType::F32, DType::F64, DType::F16, DType::BF16]).unwrap();
        let [a, b] = [[m, k], [k, n]].map(|sides| {
            let shape = [broadcastable(random, &batch), sides.to_vec()].concat();
            Sample::new(random, dtype, &shape, -2..3)
        });
        let beta = random.choice([0.0, 2.0]).unwrap();
        assert_twins(random, &[&a, &b], dtype, &[&batch[..], &[m, n]].concat(), |cx, v, output| {
            cx.matmul(v[0], v[1], output, 0.5, beta)
        });
    }
}

#[test]
#[ignore = "needs a GPU"]
fn windows() {
    let random = &mut Rng::with_seed(4);
    for round in 0..60 {
        let window = [(); 2].map(|()| {
            let [output, kernel, stride, dilation] = [5, 4, 4, 3].map(|end| random.usize(1..end));
            Slide {
                input: random.usize(1..9),
                output,
                kernel,
                stride,
                dilation,
                padding: random.isize(-1..3),
            }
        });
        let sides = |side: fn(Slide) -> usize| window.map(side);
        let shape = |inner: &[[usize; 2]]| [&[[2, 3]], inner].concat().concat();
        let image = shape(&[sides(|slide| slide.input)]);
        let pooled = shape(&[sides(|slide| slide.output)]);
        let patches = shape(&[sides(|slide| slide.kernel), sides(|slide| slide.output)]);
        let dtype = TYPES[round % 3];
        let [x, taps, gradient] =
            [&image, &patches, &pooled].map(|shape| Sample::new(random, dtype, shape, -3..4));
        let poolings = [
            Pooling::Max,
            Pooling::Sum,
            Pooling::Average { counts_padding: random.bool() },
            Pooling::Norm { power: 2.0 },
        ];
        let pooling = random.choice(poolings).unwrap();
        assert_twins(random, &[&x], dtype, &patches, |cx, v, output| {
            cx.im2col(v[0], window, 9.0, output)
        });
        assert_twins(random, &[&taps], dtype, &image, |cx, v, output| {
            cx.col2im(v[0], window, output)
        });
        assert_twins(random, &[&x], dtype, &pooled, |cx, v, output| {
            cx.pool(pooling, v[0], window, output)
        });
        assert_twins(random, &[&x, &gradient], dtype, &image, |cx, v, output| {
            cx.pool_gradient(pooling, v[0], v[1], window, output)
        });
    }
}

#[test]
#[ignore = "needs a GPU"]
fn local_response_normalisation() {
    let random = &mut Rng::with_seed(9);
    for round in 0..30 {
        let shape = [(); 4].map(|()| random.usize(1..6));
        let lrn = Lrn { radius: random.usize(0..=shape[3]), bias: 2.0, alpha: 0.25, beta: 0.75 };
        let dtype = TYPES[round % 3];
        let [x, gradient] = [(); 2].map(|()| Sample::new(random, dtype, &shape, -3..4));
        assert_twins(random, &[&x], dtype, &shape, |cx, v, output| cx.lrn(lrn, v[0], output));
        assert_twins(random, &[&x, &gradient], dtype, &shape, |cx, v, output| {
            cx.lrn_gradient(lrn, v[0], v[1], output)
        });
    }
}

#[test]
#[ignore = "needs a GPU"]
fn epilogues_and_convolutions() {
    let random = &mut Rng::with_seed(5);
    let limits = &leading_params(&[0.0, 6.0]);
    for round in 0..30 {
        let dtype = TYPES[round % 3];
        let slide = Slide { input: 5, output: 3, kernel: 3, stride: 2, dilation: 1, padding: 1 };
        let rank = random.usize(3..6);
        let conv = &Conv {
            format: Channels::last_if(random.bool()),
            slides: vec![slide; rank - 2],
            examples: 2,
            channels: 3,
            filters: 3,
            grouping: nd4rs_spec::Grouping::Groups(1),
            weight_axes: (0..rank).collect(),
        };
        let shapes = [&conv.image_shape()[..], &vec![3; rank], &conv.result_shape(), &[3], &[3, 3]];
        let [image, weights, result, bias, matrix] =
            shapes.map(|shape| Sample::new(random, dtype, shape, -2..3));
        let epilogue = Epilogue { activation: Some((&CLIP, limits)), ..Epilogue::default() };
        assert_twins(random, &[&matrix, &bias], dtype, &[3, 3], |cx, v, output| {
            let epilogue = &Epilogue { scale: Some(v[1]), residual: Some(v[0]), ..epilogue };
            cx.gemm(&Gemm { beta: 1.0, epilogue, ..Gemm::new(v[0], v[0]) }, output)
        });
        assert_twins(random, &[&image, &weights, &bias], dtype, shapes[2], |cx, v, output| {
            let pass = ConvPass::Forward { image: v[0], weights: v[1] };
            cx.conv(conv, pass, &Epilogue { bias: Some(v[2]), ..epilogue }, output)
        });
        assert_twins(random, &[&result, &weights], dtype, shapes[0], |cx, v, output| {
            cx.conv(
                conv,
                ConvPass::BackwardData { result: v[0], weights: v[1] },
                Epilogue::NONE,
                output,
            )
        });
        assert_twins(random, &[&image, &result], dtype, shapes[1], |cx, v, output| {
            cx.conv(
                conv,
                ConvPass::BackwardWeights { image: v[0], result: v[1] },
                Epilogue::NONE,
                output,
            )
        });
    }
}
