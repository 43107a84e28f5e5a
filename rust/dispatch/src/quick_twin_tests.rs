//! The GPU's quick kernels: that they are chosen, and that they agree with the CPU.

use std::cell::RefCell;
use std::sync::Once;

use fastrand::Rng;
use nd4rs_core::{DType, Layout, Order, Output, Result, Subview, View};
use nd4rs_spec::formulas::arithmetic::{ADD, SQUARE, SQUARED_DIFFERENCE};
use nd4rs_spec::formulas::layer::{BATCH_NORM_GRADIENT, MINUS_PRODUCT, RESCALE};
use nd4rs_spec::formulas::totals::{ITSELF, MEAN, ROOT};
use nd4rs_spec::{
    BatchNorm, BatchNormPass, Channels, Conv, ConvPass, Epilogue, Fold, Grouping, IndexReduction,
    Params, Pooling, Reduction, Slide,
};
use nd4rs_testing::{Sample, indices};

use crate::Context;
use crate::twin_tests::{assert_twins, on_gpu};

/// Sides that are whole runs and tiles, and sides that are not.
const SHAPES: [&[usize]; 6] =
    [&[64, 128], &[8, 16, 4, 12], &[130, 70], &[3, 68, 20], &[3, 10, 7, 7], &[2051]];

/// Enough elements for the quick reductions, in long lanes and in short ones.
const LARGE: [&[usize]; 5] =
    [&[2, 36_000], &[4100, 16], &[18, 23, 13, 13], &[16, 12, 20, 20], &[1, 70_001]];

const REALS: [DType; 4] = [DType::F32, DType::F32, DType::F16, DType::BF16];

fn flattened(shape: &[usize], along: &[bool]) -> Vec<usize> {
    shape.iter().zip(along).map(|(&side, &gone)| if gone { 1 } else { side }).collect()
}

#[test]
#[ignore = "needs a GPU"]
fn broadcasts_conversions_and_transposes() {
    let random = &mut Rng::with_seed(21);
    let types =
        [DType::F32, DType::F64, DType::F16, DType::BF16, DType::Bool, DType::I16, DType::I32];
    for shape in SHAPES.into_iter().cycle().take(90) {
        let [dtype, other] = [(); 2].map(|()| random.choice(types).unwrap());
        let x = Sample::new(random, dtype, shape, -9..9);
        for target in [dtype, other] {
            assert_twins(random, &[&x], target, shape, |cx, v, output| cx.copy(v[0], output));
        }
        let formula =
            random.choice([&ADD, &MINUS_PRODUCT, &RESCALE, &BATCH_NORM_GRADIENT]).unwrap();
        let dtype = random.choice(&types[..4]).copied().unwrap();
        let operand = |_| {
            let along: Vec<bool> = shape.iter().map(|_| random.u8(0..3) == 0).collect();
            Sample::new(random, dtype, &flattened(shape, &along), -3..4)
        };
        let inputs: Vec<Sample> = (0..formula.inputs()).map(operand).collect();
        assert_twins(random, &inputs.iter().collect::<Vec<_>>(), dtype, shape, |cx, v, output| {
            cx.map(formula, v, &[output], &Params::default())
        });
    }
}

#[test]
#[ignore = "needs a GPU"]
fn large_reductions_and_long_lanes() {
    let random = &mut Rng::with_seed(22);
    let reductions = [
        Reduction::SUM,
        Reduction { map: None, fold: Fold::Min, finish: None },
        Reduction { map: Some(&SQUARE), fold: Fold::Sum, finish: Some(&ROOT) },
        Reduction { map: Some(&SQUARED_DIFFERENCE), fold: Fold::Sum, finish: Some(&MEAN) },
    ];
    for (round, shape) in LARGE.into_iter().cycle().take(20).enumerate() {
        let along: Vec<bool> =
            (0..shape.len()).map(|axis| (axis == 1) == (round % 2 == 0)).collect();
        let (kept, dtype) = (flattened(shape, &along), random.choice(REALS).unwrap());
        let [x, y] = [shape, &kept].map(|shape| Sample::new(random, dtype, shape, -9..9));
        let reduction = reductions[round / LARGE.len()];
        let count = reduction.map.map_or(1, |map| map.inputs());
        assert_twins(random, &[&x, &y], DType::F32, &kept, |cx, v, output| {
            cx.reduce(reduction, &v[..count], &along, &Params::default(), output)
        });
        let sought =
            random.choice([IndexReduction::Smallest, IndexReduction::LargestMagnitude]).unwrap();
        assert_twins(random, &[&x], DType::I64, &kept, |cx, v, output| {
            cx.index_of(sought, v[0], &along, output)
        });
        let kernel = [Context::softmax, Context::mark_largest, Context::standardise][round % 3];
        assert_twins(random, &[&x], DType::F32, shape, |cx, v, output| {
            kernel(cx, v[0], &along, output)
        });
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_float_beyond_32_bits_wraps_into_a_short_as_on_the_cpu() {
    let random = &mut Rng::with_seed(26);
    let x = Sample::new(random, DType::F32, &[6], 3_000_000_000..4_000_000_000);
    assert_twins(random, &[&x], DType::I16, &[6], |cx, v, output| cx.copy(v[0], output));
}

#[test]
#[ignore = "needs a GPU"]
fn bytes_that_are_aligned_only_on_the_host_are_copied() {
    let random = &mut Rng::with_seed(27);
    let [whole, rest, row] = [32, 31, 8].map(|len| Layout::dense(&[len], Order::RowMajor).unwrap());
    let [x, copy] =
        [&whole, &row].map(|layout| Sample::new(random, DType::U8, layout.shape(), 0..256));
    on_gpu(&[x.output().part(1, &rest), copy.output()], |cx, v, output| {
        cx.copy(v[0].part(3, &row), output)
    });
    assert_eq!(copy.values(), x.values()[4..12]);
}

/// A vector of 80,000 FLOATs that are `usual`, but at some places.
fn vector(usual: f32, others: &[(usize, f32)]) -> Sample {
    let sample = Sample::new(&mut Rng::with_seed(0), DType::F32, &[80_000], 0..1);
    let mut values = vec![usual; 80_000];
    others.iter().for_each(|&(at, value)| values[at] = value);
    Context::default().write_values(&values, sample.output()).unwrap();
    sample
}

fn result_of(
    x: &Sample,
    len: usize,
    kernel: impl Fn(&Context, View, Output) -> Result<()>,
) -> Vec<f64> {
    let result = Sample::new(&mut Rng::with_seed(0), DType::F32, &[len], 1..2);
    on_gpu(&[x.output(), result.output()], |cx, v, output| kernel(cx, v[0], output));
    result.values()
}

#[test]
#[ignore = "needs a GPU"]
fn extreme_values_in_long_lanes() {
    let assert_close =
        |found: f64, expected: f64| assert!((found / expected - 1.0).abs() < 1e-6, "{found}");
    let reduced = |x: &Sample, map, finish| {
        let reduction = Reduction { map, fold: Fold::Sum, finish: Some(finish) };
        result_of(x, 1, |cx, x, output| {
            cx.reduce(reduction, &[x], &[true], &Params::default(), output)
        })[0]
    };
    assert_close(reduced(&vector(3e38, &[]), None, &MEAN), 3e38);
    assert_eq!(reduced(&vector(0.1, &[]), None, &MEAN), f64::from(0.1_f32));
    let cancelling =
        vector(0.0, &[(0, 3e38), (1, 3e38), (2, -3e38), (3, -3e38), (1024, 3e38), (1026, -3e38)]);
    assert_eq!(reduced(&cancelling, None, &ITSELF), 0.0);
    for size in [1e30, 1e-30] {
        assert_close(
            reduced(&vector(size, &[]), Some(&SQUARE), &ROOT),
            f64::from(size) * 80_000_f64.sqrt(),
        );
    }
    let largest = |x: &Sample| {
        result_of(x, 1, |cx, x, output| cx.index_of(IndexReduction::Largest, x, &[true], output))
    };
    assert_eq!(largest(&vector(f32::NEG_INFINITY, &[])), [0.0]);
    assert_eq!(
        largest(&vector(0.0, &[(9, 5.0), (70_000, f32::NAN), (50_001, f32::NAN)])),
        [50_001.0]
    );
    let shares = |x: &Sample| result_of(x, 80_000, |cx, x, output| cx.softmax(x, &[true], output));
    let masked = shares(&vector(f32::NEG_INFINITY, &[(7, -900.0), (79_999, -900.0)]));
    assert_eq!([masked[7], masked[79_999], masked.iter().sum()], [0.5, 0.5, 1.0]);
    let many_pieces = Sample::new(&mut Rng::with_seed(0), DType::F32, &[1_100_000], 0..3);
    assert_close(
        result_of(&many_pieces, 1_100_000, |cx, x, output| cx.softmax(x, &[true], output))
            .iter()
            .sum(),
        1.0,
    );
    assert!(shares(&vector(0.0, &[(60_000, f32::NAN)])).iter().all(|share| share.is_nan()));
}

#[test]
#[ignore = "needs a GPU"]
fn batch_norm() {
    let random = &mut Rng::with_seed(23);
    let shapes: [&[usize]; 5] =
        [&[4, 6, 8, 8], &[5, 7, 7, 7], &[700, 12], &[3, 1, 9], &[40, 2, 1000]];
    for (round, shape) in shapes.into_iter().cycle().take(20).enumerate() {
        // A large mean must cost no digits.
        let centre = if round % 2 == 0 { 0 } else { 10_000 };
        let x = Sample::new(random, DType::F32, shape, centre - 9..centre + 9);
        let [gradient, output, at_x] =
            [(); 3].map(|()| Sample::new(random, DType::F32, shape, -3..4));
        let [gain, mean, variance, at_gain, at_shift] =
            [(); 5].map(|()| Sample::new(random, DType::F32, &shape[1..2], 1..4));
        let run = |arrays: &[&Sample], is_backward: bool| {
            on_gpu(&arrays.iter().map(|it| it.output()).collect::<Vec<_>>(), |cx, v, output| {
                let norm = BatchNorm {
                    x: v[0],
                    channel_axis: 1,
                    gain: Some(v[1]),
                    shift: Some(v[1]),
                    epsilon: 0.5,
                };
                // SAFETY: these are views of the outputs above.
                let written = unsafe { View::as_outputs(&v[2..]) };
                let pass = if is_backward {
                    let at_gain_and_shift = [Some(written[3]), Some(written[4])];
                    BatchNormPass::Backward {
                        statistics: [v[2], v[3]],
                        gradient: v[4],
                        at_gain_and_shift,
                    }
                } else {
                    BatchNormPass::Training { statistics: [written[0], written[1]] }
                };
                cx.batch_norm(&norm, pass, output).map(|is_done| assert!(is_done))
            });
        };
        run(&[&x, &gain, &mean, &variance, &output], false);
        run(&[&x, &gain, &mean, &variance, &gradient, &at_gain, &at_shift, &at_x], true);

        let assert_close = |found: f64, expected: f64, size: f64| {
            assert!(
                (found - expected).abs() <= 2e-6 * size.max(expected.abs()),
                "{found}, not {expected}, in {shape:?}"
            );
        };
        for channel in 0..shape[1] {
            let own: Vec<Vec<usize>> =
                indices(shape).into_iter().filter(|at| at[1] == channel).collect();
            let (count, of) = (own.len() as f64, |array: &Sample| array.at(&[channel]));
            let average =
                |term: &dyn Fn(&[usize]) -> f64| own.iter().map(|at| term(at)).sum::<f64>() / count;
            let exact_mean = average(&|at| x.at(at));
            assert_close(of(&mean), exact_mean, 1.0);
            assert_close(of(&variance), average(&|at| (x.at(at) - exact_mean).powi(2)), 1.0);
            let deviation = (of(&variance) + 0.5).sqrt();
            let standard = |at: &[usize]| (x.at(at) - of(&mean)) / deviation;
            let (shift, tilt) =
                (average(&|at| gradient.at(at)), average(&|at| gradient.at(at) * standard(at)));
            assert_close(of(&at_shift), shift * count, 1.0);
            assert_close(of(&at_gain), tilt * count, count.sqrt());
            for at in &own {
                assert_close(output.at(at), (standard(at) + 1.0) * of(&gain), 1.0);
                let expected =
                    (gradient.at(at) - shift - standard(at) * tilt) * of(&gain) / deviation;
                assert_close(at_x.at(at), expected, 1.0);
            }
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn windows_without_dilation() {
    let random = &mut Rng::with_seed(24);
    for round in 0..240 {
        let (side, dtype) = (1 + round % 4, random.choice([DType::F32, DType::F16]).unwrap());
        let window = [(); 2].map(|()| {
            let [input, output, stride] = [14, 7, 4].map(|end| random.usize(1..end));
            Slide { input, output, kernel: side, stride, dilation: 1, padding: random.isize(-1..3) }
        });
        let shapes = [window.map(|slide| slide.input), window.map(|slide| slide.output)]
            .map(|sides| [[2, 5], sides].concat());
        let [x, gradient] = shapes.each_ref().map(|shape| Sample::new(random, dtype, shape, -3..4));
        let patches = [&[2, 5, side, side][..], &shapes[1][2..]].concat();
        let taps = Sample::new(random, dtype, &patches, -3..4);
        assert_twins(random, &[&x], dtype, &patches, |cx, v, output| {
            cx.im2col(v[0], window, 9.0, output)
        });
        assert_twins(random, &[&taps], dtype, &shapes[0], |cx, v, output| {
            cx.col2im(v[0], window, output)
        });
        let pooling =
            [Pooling::Max, Pooling::Sum, Pooling::Average { counts_padding: random.bool() }]
                [round % 3];
        assert_twins(random, &[&x], dtype, &shapes[1], |cx, v, output| {
            cx.pool(pooling, v[0], window, output)
        });
        assert_twins(random, &[&x, &gradient], dtype, &shapes[0], |cx, v, output| {
            cx.pool_gradient(pooling, v[0], v[1], window, output)
        });
    }
}

#[test]
#[ignore = "needs a GPU"]
fn convolutions_of_any_geometry() {
    let random = &mut Rng::with_seed(25);
    for round in 0..80 {
        // Large images take a product for each example.
        let (dimensions, least_side) = [(1, 5), (2, 5), (3, 5), (2, 24)][round % 4];
        let slide = |_| {
            let [kernel, stride, dilation] = [4, 3, 3].map(|end| random.usize(1..end));
            let (input, [before, after]) =
                (least_side + random.usize(0..3), [(); 2].map(|()| random.usize(0..2)));
            let output = (before + input + after - (kernel - 1) * dilation - 1) / stride + 1;
            Slide { input, output, kernel, stride, dilation, padding: before as isize }
        };
        let slides: Vec<Slide> = (0..dimensions).map(slide).collect();
        let (grouping, leading) = random
            .choice([
                (Grouping::Groups(1), [8, 4]),
                (Grouping::Groups(2), [8, 2]),
                (Grouping::Depthwise, [2, 4]),
            ])
            .unwrap();
        let weights_shape: Vec<usize> =
            leading.into_iter().chain(slides.iter().map(|it| it.kernel)).collect();
        let (format, weight_axes) =
            (Channels::last_if(random.bool()), (0..weights_shape.len()).collect());
        let conv =
            &Conv { format, slides, examples: 2, channels: 4, filters: 8, grouping, weight_axes };
        let shapes = [&conv.image_shape()[..], &weights_shape, &conv.result_shape()];
        let dtype = random.choice([DType::F32, DType::F64, DType::F16]).unwrap();
        let arrays = shapes.map(|shape| Sample::new(random, dtype, shape, -1..2));
        for (written, shape) in shapes.into_iter().enumerate() {
            assert_twins(random, &arrays.each_ref(), dtype, shape, |cx, v, output| {
                let (image, weights, result) = (v[0], v[1], v[2]);
                let passes = [
                    ConvPass::BackwardData { result, weights },
                    ConvPass::BackwardWeights { image, result },
                    ConvPass::Forward { image, weights },
                ];
                cx.conv(conv, passes[written], Epilogue::NONE, output)
            });
        }
    }
}

thread_local! {
    static LAUNCHED: RefCell<Vec<String>> = RefCell::default();
}

struct LaunchLog;

impl log::Log for LaunchLog {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        if let Some(launch) = record.args().to_string().strip_prefix("launching ") {
            LAUNCHED.with_borrow_mut(|launched| launched.push(launch.to_owned()));
        }
    }

    fn flush(&self) {}
}

/// Both arrays are dense. The first launch must be of this kernel, in more than one block.
fn assert_quick(
    kernel: &str,
    dtype: DType,
    shapes: [&[usize]; 2],
    work: impl Fn(&Context, View, Output) -> Result<()>,
) {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| log::set_logger(&LaunchLog).unwrap());
    log::set_max_level(log::LevelFilter::Trace);
    let layouts = shapes.map(|shape| Layout::dense(shape, Order::RowMajor).unwrap());
    let arrays =
        layouts.each_ref().map(|it| Sample::new(&mut Rng::with_seed(0), dtype, &[it.len()], 0..9));
    LAUNCHED.take();
    on_gpu(&[0, 1].map(|i| arrays[i].output().relaid(&layouts[i])), |cx, v, output| {
        work(cx, v[0], output)
    });
    let first = LAUNCHED.take().remove(0);
    assert!(first.starts_with(kernel) && !first.ends_with(" 1 blocks"), "{first} is not {kernel}");
}

/// The general kernels take hundreds of instructions an element, and give the same results.
#[test]
#[ignore = "needs a GPU"]
fn common_work_gets_a_quick_kernel() {
    let (square, images, none): (&[usize], &[usize], _) =
        (&[256, 256], &[4, 16, 32, 32], &Params::default());
    let add =
        |cx: &Context, x: View, output: Output| cx.map(&ADD, &[output.view(), x], &[output], none);
    assert_quick("runs2_f32", DType::F32, [&[256], square], add);
    assert_quick("runs2_f32", DType::F32, [&[256, 1], square], add);
    assert_quick("runs2_f32", DType::F16, [square, square], add);
    assert_quick("transpose_4", DType::F32, [square, square], |cx, x, output| {
        cx.copy(Subview::new(x).permuted([1, 0])?.view(), output)
    });
    let sum = |along: &'static [bool]| {
        move |cx: &Context, x: View, output: Output| {
            cx.reduce(Reduction::SUM, &[x], along, none, output)
        }
    };
    assert_quick("totals1_across", DType::F32, [square, &[256]], sum(&[true, false]));
    assert_quick("totals1_along", DType::F32, [images, &[16]], sum(&[true, false, true, true]));
    for shape in [square, &[1, 65_536]] {
        assert_quick("softmax_forward", DType::F32, [shape; 2], |cx, x, output| {
            cx.softmax(x, &[false, true], output)
        });
    }
    for (kernel, dtype) in [("search_runs", DType::F32), ("lanes_f64", DType::F64)] {
        assert_quick(kernel, dtype, [&[65_536], &[1]], |cx, x, output| {
            cx.index_of(IndexReduction::Largest, x, &[true], output)
        });
    }
    let halving =
        [Slide { input: 32, output: 16, kernel: 2, stride: 2, dilation: 1, padding: 0 }; 2];
    assert_quick("pool2_f32", DType::F32, [images, &[4, 16, 16, 16]], |cx, x, output| {
        cx.pool(Pooling::Max, x, halving, output)
    });
}
