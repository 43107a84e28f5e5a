//! Every algorithm against the definition.

use fastrand::Rng;
use nd4rs_core::{DType, Dims, Layout, Order, Output, View};
use nd4rs_host::Host;
use nd4rs_host::simd::{self, Level};
use nd4rs_spec::formulas::arithmetic::CLIP;
use nd4rs_spec::{Channels, Conv, ConvPass, Epilogue, Grouping, Slide, leading_params};
use nd4rs_testing::{Sample, indices, rounds};

use super::vectorised::Algorithm;
use super::{by_im2col, conv};

/// The image, the weights and the result, in this sequence.
const ARRAYS: [usize; 3] = [0, 1, 2];

fn slide(input: usize, [kernel, stride, dilation]: [usize; 3], padding: [isize; 2]) -> Slide {
    let reach = ((kernel - 1) * dilation) as isize;
    let travel = (input as isize + padding[0] + padding[1] - reach - 1).max(0) as usize;
    Slide { input, output: travel / stride + 1, kernel, stride, dilation, padding: padding[0] }
}

/// The channels come first, and the weights have their filters first.
fn plain(examples: usize, [channels, filters]: [usize; 2], slides: &[Slide]) -> Conv {
    Conv {
        format: Channels::First,
        slides: slides.to_vec(),
        examples,
        channels,
        filters,
        grouping: Grouping::Groups(1),
        weight_axes: (0..slides.len() + 2).collect(),
    }
}

fn shapes(conv: &Conv) -> [Dims; 3] {
    let groups = conv.groups();
    let outer = match conv.grouping {
        Grouping::Groups(_) => [conv.filters, conv.channels / groups],
        Grouping::Depthwise => [conv.filters / groups, conv.channels],
    };
    let mut weights = conv.weight_axes.clone();
    let sizes = outer.into_iter().chain(conv.slides.iter().map(|slide| slide.kernel));
    conv.weight_axes.iter().zip(sizes).for_each(|(&axis, size)| weights[axis] = size);
    [conv.image_shape(), weights, conv.result_shape()]
}

fn pass<'a>(sought: usize, [image, weights, result]: [View<'a>; 3]) -> ConvPass<'a> {
    match sought {
        0 => ConvPass::BackwardData { result, weights },
        1 => ConvPass::BackwardWeights { image, result },
        _ => ConvPass::Forward { image, weights },
    }
}

/// Each array's sums of the products of the other two, all in row-major order.
fn definition(conv: &Conv, arrays: &[Vec<f64>; 3]) -> [Vec<f64>; 3] {
    let layouts = shapes(conv).map(|shape| Layout::dense(&shape, Order::RowMajor).unwrap());
    let place = |array: usize, index: &[usize]| {
        index.iter().zip(layouts[array].strides()).map(|(&i, &it)| i * it as usize).sum::<usize>()
    };
    let sides =
        |side: fn(&Slide) -> usize| indices(&conv.slides.iter().map(side).collect::<Vec<_>>());
    let (windows, taps) = (sides(|slide| slide.output), sides(|slide| slide.kernel));
    let [channels, filters] = [conv.channels, conv.filters].map(|all| all / conv.groups());
    let mut sums = arrays.each_ref().map(|array| vec![0.0; array.len()]);
    for (window, tap) in windows.iter().flat_map(|window| taps.iter().map(move |tap| (window, tap)))
    {
        let along = |axis: usize| {
            let slide = conv.slides[axis];
            usize::try_from(slide.place(window[axis], tap[axis]))
                .ok()
                .filter(|&it| it < slide.input)
        };
        let Some(pixel) = (0..tap.len()).map(along).collect::<Option<Dims>>() else { continue };
        for index in indices(&[conv.examples, conv.filters, channels]) {
            let (example, filter) = (index[0], index[1]);
            let channel = filter / filters * channels + index[2];
            let outer = match conv.grouping {
                Grouping::Groups(_) => [filter, index[2]],
                Grouping::Depthwise => [filter % filters, channel],
            };
            let mut weight = conv.weight_axes.clone();
            conv.weight_axes
                .iter()
                .zip(outer.iter().chain(tap))
                .for_each(|(&axis, &i)| weight[axis] = i);
            let places = [
                place(0, &conv.format.shape(example, channel, pixel.iter().copied())),
                place(1, &weight),
                place(2, &conv.format.shape(example, filter, window.iter().copied())),
            ];
            for array in ARRAYS {
                let [a, b] = [1, 2].map(|next| (array + next) % 3);
                sums[array][places[array]] += arrays[a][places[a]] * arrays[b][places[b]];
            }
        }
    }
    sums
}

fn random_conv(random: &mut Rng) -> Conv {
    let dimensions = random.choice([1, 2, 2, 2, 3]).unwrap();
    let is_pointwise = random.u8(0..6) == 0;
    let longest = if cfg!(miri) { [12, 5, 3] } else { [40, 12, 5] }[dimensions - 1];
    let slides: Vec<Slide> = (0..dimensions)
        .map(|_| {
            let input = random.usize(1..=longest);
            let steps =
                [random.usize(1..4), random.choice([1, 1, 2, 2, 3]).unwrap(), random.usize(1..3)];
            let padding = [random.isize(-1..4), random.isize(0..3)];
            if is_pointwise { Slide::identity(input) } else { slide(input, steps, padding) }
        })
        .collect();
    let (grouping, sides) = match (random.u8(0..4), random.usize(2..11)) {
        (0, channels) => (Grouping::Depthwise, [channels, channels * random.usize(1..3)]),
        (1, _) => (Grouping::Groups(2), [2 * random.usize(1..3), 2 * random.usize(1..4)]),
        (_, filters) => (Grouping::Groups(1), [random.usize(1..4), filters - 1]),
    };
    let conv = plain(random.usize(1..3), sides, &slides);
    let mut weight_axes = conv.weight_axes.clone();
    if random.bool() {
        weight_axes = [dimensions + 1, dimensions].into_iter().chain(0..dimensions).collect();
    }
    Conv { format: Channels::last_if(random.bool()), grouping, weight_axes, ..conv }
}

#[test]
fn every_pass_of_any_convolution_matches_the_definition() {
    let (host, random) = (&Host::with_threads(3), &mut Rng::with_seed(31));
    let limits = &leading_params(&[-9.0, 12.0]);
    for round in 0..rounds(150) {
        let spec = &random_conv(random);
        let dtype = [DType::F32, DType::F64, DType::F32, DType::F16][round % 4];
        let samples = shapes(spec).map(|shape| Sample::new(random, dtype, &shape, -2..3));
        let sums = definition(spec, &samples.each_ref().map(Sample::values));
        for (sought, sums) in sums.iter().enumerate() {
            let shape = &shapes(spec)[sought];
            let channels = shape[spec.format.axis(shape.len())];
            let by_channel = spec.format.shape(1, channels, spec.slides.iter().map(|_| 1));
            let [output, residual, bias] =
                [shape, shape, &by_channel].map(|shape| Sample::new(random, dtype, shape, -3..4));
            let (bias, residual) =
                (random.bool().then_some(&bias), (round % 5 == 0).then_some(&residual));
            let activation = random.bool().then_some((&CLIP, limits));
            let finished = |(index, sum): (&Vec<usize>, &f64)| {
                let sum =
                    sum + [bias, residual].iter().flatten().map(|it| it.at(index)).sum::<f64>();
                if activation.is_some() { sum.clamp(limits[0], limits[1]) } else { sum }
            };
            let expected: Vec<f64> = indices(shape).iter().zip(sums).map(finished).collect();
            let (bias, residual) = (bias.map(Sample::view), residual.map(Sample::view));
            let epilogue = &Epilogue { scale: None, bias, residual, activation };
            let pass = pass(sought, samples.each_ref().map(Sample::view));
            by_im2col(host, spec, pass, epilogue, output.output()).unwrap();
            assert!(output.values() == expected, "im2col, round {round}, array {sought}");
            host.copy(View::scalar(&f64::NAN), output.output());
            conv(host, spec, pass, epilogue, output.output()).unwrap();
            assert!(
                output.values() == expected,
                "round {round}, array {sought}: {:?}",
                spec.slides
            );
            output.assert_gaps_untouched();
        }
    }
}

/// Dense FLOAT arrays, for sizes at which the definition would be slow.
struct Large<'a> {
    conv: &'a Conv,
    layouts: [Layout; 3],
    arrays: [Vec<f32>; 3],
}

impl<'a> Large<'a> {
    /// The image is not negative, as after a ReLU, which is the harder case for rounding.
    fn new(conv: &'a Conv, random: &mut Rng) -> Self {
        let layouts = shapes(conv).map(|shape| Layout::dense(&shape, Order::RowMajor).unwrap());
        let arrays = ARRAYS.map(|array| {
            let shift = if array == 0 { 0.0 } else { 0.5 };
            (0..layouts[array].len()).map(|_| random.f32() - shift).collect()
        });
        Self { conv, layouts, arrays }
    }

    fn on(&self, threads: usize, sought: usize) -> Vec<f32> {
        let views = ARRAYS.map(|array| View::of_slice(&self.arrays[array], &self.layouts[array]));
        let mut values = vec![f32::NAN; self.layouts[sought].len()];
        let output = Output::of_slice(&mut values, &self.layouts[sought]);
        let host = &Host::with_threads(threads);
        conv(host, self.conv, pass(sought, views), Epilogue::NONE, output).unwrap();
        values
    }

    /// By im2col, which the test above holds to the definition.
    fn in_double(&self, sought: usize) -> Vec<f64> {
        let arrays =
            self.arrays.each_ref().map(|it| it.iter().map(|&x| f64::from(x)).collect::<Vec<_>>());
        let views = ARRAYS.map(|array| View::of_slice(&arrays[array], &self.layouts[array]));
        let mut values = vec![0.0; self.layouts[sought].len()];
        let output = Output::of_slice(&mut values, &self.layouts[sought]);
        by_im2col(&Host::with_threads(2), self.conv, pass(sought, views), Epilogue::NONE, output)
            .unwrap();
        values
    }

    /// Whatever is finite is within 2e-5 of the largest such value, and the rest is alike.
    fn assert_close(&self, sought: usize, values: &[f32], case: usize) {
        let expected = self.in_double(sought);
        let largest =
            expected.iter().filter(|x| x.is_finite()).fold(0.0, |a: f64, x| a.max(x.abs()));
        for (at, (&value, &right)) in values.iter().zip(&expected).enumerate() {
            let value = f64::from(value);
            let is_alike = value == right || (value.is_nan() && right.is_nan());
            let is_close = (value - right).abs() <= 2e-5 * largest;
            assert!(
                is_alike || is_close,
                "case {case}, array {sought}, at {at}: {value}, not {right}"
            );
        }
    }
}

fn three_by_three(
    examples: usize,
    channels: [usize; 2],
    sides: [usize; 2],
    padding: isize,
) -> Conv {
    plain(examples, channels, &sides.map(|side| slide(side, [3, 1, 1], [padding; 2])))
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn large_convolutions_are_close_and_the_same_on_any_number_of_threads() {
    let random = &mut Rng::with_seed(32);
    let square = |side, steps, padding| [slide(side, steps, [padding; 2]); 2];
    let depthwise = |conv| Conv { grouping: Grouping::Depthwise, ..conv };
    let as_in_tensorflow = |conv| Conv {
        format: Channels::Last,
        weight_axes: [3, 2, 0, 1].into_iter().collect(),
        ..conv
    };
    let cases = [
        three_by_three(4, [17, 19], [23, 26], 1),
        three_by_three(1, [150, 37], [9, 11], 0),
        three_by_three(1, [18, 300], [7, 8], 2),
        as_in_tensorflow(three_by_three(2, [24, 35], [13, 10], 1)),
        plain(5, [270, 21], &square(7, [1, 1, 1], 0)),
        plain(1, [19, 270], &square(9, [1, 2, 1], 0)),
        plain(3, [3, 10], &square(55, [5, 2, 1], 2)),
        plain(2, [40, 9], &square(17, [3, 2, 1], 1)),
        as_in_tensorflow(plain(1, [9, 55], &square(11, [2, 1, 2], 1))),
        Conv { grouping: Grouping::Groups(3), ..plain(2, [12, 21], &square(20, [3, 1, 1], 1)) },
        depthwise(plain(2, [35, 35], &square(37, [3, 1, 1], 1))),
        depthwise(plain(
            1,
            [9, 18],
            &[slide(21, [5, 2, 1], [2, 2]), slide(290, [3, 2, 2], [0, 1])],
        )),
    ];
    for (case, conv) in cases.iter().enumerate() {
        let large = Large::new(conv, random);
        for sought in ARRAYS {
            let alone = large.on(1, sought);
            large.assert_close(sought, &alone, case);
            for threads in [5, 16] {
                assert!(large.on(threads, sought) == alone, "case {case}, array {sought}");
            }
        }
    }
}

#[test]
#[cfg_attr(miri, ignore = "too slow")]
fn a_value_that_is_not_finite_reaches_only_its_own_windows() {
    let (random, conv) = (&mut Rng::with_seed(33), &three_by_three(1, [32, 32], [12, 12], 1));
    let chosen = [true, false].map(|allows_winograd| Algorithm::choose(conv, allows_winograd));
    if simd::level() != Level::Baseline {
        assert_eq!(chosen, [Some(Algorithm::Winograd), Some(Algorithm::Direct)]);
    }
    for (spoiled, value) in ARRAYS.into_iter().zip([f32::NAN, f32::INFINITY, f32::NEG_INFINITY]) {
        let mut large = Large::new(conv, random);
        large.arrays[spoiled][53] = value;
        for sought in ARRAYS.into_iter().filter(|&sought| sought != spoiled) {
            let values = large.on(2, sought);
            assert!(values.iter().any(|x| !x.is_finite()));
            large.assert_close(sought, &values, spoiled);
        }
    }
}
