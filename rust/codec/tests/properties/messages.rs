use fastrand::Rng;
use nd4rs_codec::{bitmap, flexible, threshold};
use nd4rs_core::{DType, ErrorKind, Layout, Order, Output, Result, Tensor, View};
use nd4rs_host::Host;

use crate::array::Array;
use crate::model::{self, rounded, same};
use crate::{REALS, host};

/// Either side of a word, a mask and a block.
const LENGTHS: [usize; 14] = [0, 1, 2, 15, 16, 17, 63, 64, 65, 1023, 1024, 1025, 4096, 4097];

/// Enough for three tasks of each encoder, and several of the threshold decoder.
const THREADED_LEN: usize = (256 << 10) + 37;

struct Case {
    dtype: DType,
    threshold: f32,
    values: Vec<f64>,
    stride: usize,
}

impl Case {
    fn new(random: &mut Rng, dtype: DType, len: usize, threshold: f32) -> Self {
        let step = rounded(dtype, threshold.into());
        let edges = [step, step / 2.0, 0.0, f64::NAN, f64::INFINITY];
        let spread = random.choice([0.4, 1.02, 3.0]).unwrap() * step.abs().max(0.01);
        let mut draw = |_| {
            let size = if random.u8(..20) == 0 {
                random.choice(edges).unwrap()
            } else {
                random.f64() * spread
            };
            rounded(dtype, if random.bool() { size } else { -size })
        };
        Self {
            dtype,
            threshold,
            values: (0..len).map(&mut draw).collect(),
            stride: random.usize(1..3),
        }
    }

    fn array(&self) -> Array {
        Array::new(self.dtype, &self.values, self.stride)
    }

    fn header(&self, count: usize, format: i32) -> Vec<i32> {
        vec![count as i32, self.values.len() as i32, self.threshold.to_bits().cast_signed(), format]
    }

    /// The threshold message and the residual.
    fn threshold_model(&self, most: usize) -> (Vec<i32>, Vec<f64>) {
        let step = rounded(self.dtype, self.threshold.into());
        let (mut entries, mut residual) = (Vec::new(), self.values.clone());
        for (value, entry) in residual.iter_mut().zip(1..) {
            if entries.len() < most && (*value >= step || *value <= -step) {
                let sign = if *value >= step { 1 } else { -1 };
                entries.push(sign * entry);
                *value = rounded(self.dtype, *value - f64::from(sign) * step);
            }
        }
        ([self.header(entries.len(), 0), entries].concat(), residual)
    }

    /// The bitmap message, the residual and the count.
    fn bitmap_model(&self) -> (Vec<i32>, Vec<f64>, usize) {
        let step = rounded(self.dtype, self.threshold.into());
        let half = rounded(self.dtype, step / 2.0);
        let (mut body, mut residual, mut count) =
            (vec![0; self.values.len() / 16 + 1], self.values.clone(), 0);
        for (i, value) in residual.iter_mut().enumerate() {
            let (bits, taken) = match *value {
                x if x >= step => (1, step),
                x if x <= -step => (0x1_0001, -step),
                x if x <= -half => (0x1_0000, -half),
                _ => continue,
            };
            body[i / 16] |= bits << (i % 16);
            *value = rounded(self.dtype, *value - taken);
            count += 1;
        }
        ([self.header(self.values.len(), 1), body].concat(), residual, count)
    }
}

fn cases(seed: u64, thresholds: &[f32]) -> Vec<Case> {
    let mut random = Rng::with_seed(seed);
    let mut cases = vec![Case::new(&mut random, DType::F32, THREADED_LEN, 0.3)];
    for (dtype, len) in REALS.into_iter().flat_map(|dtype| LENGTHS.map(|len| (dtype, len))) {
        cases.extend(
            thresholds.iter().map(|&threshold| Case::new(&mut random, dtype, len, threshold)),
        );
    }
    cases
}

fn words_of(array: &Array) -> Vec<i32> {
    array.values().into_iter().map(|word| word as i32).collect()
}

/// The marks of an array, and their count.
fn marks(values: View, threshold: f32) -> Result<(Tensor, usize)> {
    let words = threshold::mark_words(values.len());
    let marks = Tensor::on_host(DType::I64, &[words], Order::RowMajor)?;
    let count = threshold::mark(&host(), values, threshold, marks.output())?;
    Ok((marks, count))
}

type Decoder = fn(&Host, View, Output) -> Result<()>;
type Model = fn(&[i32], DType, &[f64]) -> Option<Vec<f64>>;

/// Decodes onto the case's values, and returns whether the message was accepted.
fn decodes_as_the_model(case: &Case, words: &[i32], decode: Decoder, model: Model) -> bool {
    let target = case.array();
    let outcome = decode(&host(), Array::of_words(words, case.stride).view(), target.output());
    let expected = model(words, case.dtype, &case.values);
    assert_eq!(
        outcome.as_ref().err().map(|error| error.kind()),
        expected.is_none().then_some(ErrorKind::Invalid)
    );
    assert!(
        same(&target.values(), expected.as_ref().unwrap_or(&case.values)),
        "{} {words:?}",
        case.dtype
    );
    outcome.is_ok()
}

#[test]
fn threshold_messages_follow_the_model() {
    let mut random = Rng::with_seed(1);
    for case in cases(2, &[0.5, 0.1, 1e-3, 0.0, -0.25]) {
        let values = case.array();
        let (marks, matches) = marks(values.view(), case.threshold).unwrap();
        assert_eq!(matches + 4, case.threshold_model(usize::MAX).0.len());
        let count = if random.bool() { matches } else { random.usize(matches / 2..=matches) };
        let words = Array::of_words(&vec![-1; count + 4], case.stride);
        threshold::take(&host(), values.output(), case.threshold, marks.view(), words.output())
            .unwrap();
        let (mut expected, residual) = case.threshold_model(count);
        assert_eq!(words_of(&words), expected);
        assert!(same(&values.values(), &residual));
        assert!(decodes_as_the_model(&case, &expected, threshold::decode, model::decode_threshold));
        random.shuffle(&mut expected[4..]);
        assert!(decodes_as_the_model(&case, &expected, threshold::decode, model::decode_threshold));
    }
}

#[test]
fn bitmap_messages_follow_the_model() {
    for case in cases(3, &[0.5, 0.1, 1e-3]) {
        let (values, (expected, residual, count)) = (case.array(), case.bitmap_model());
        let words = Array::of_words(&vec![-1; expected.len()], case.stride);
        assert_eq!(
            bitmap::encode(&host(), values.output(), case.threshold, words.output()).unwrap(),
            count
        );
        assert_eq!(words_of(&words), expected);
        assert!(same(&values.values(), &residual));
        assert!(decodes_as_the_model(&case, &expected, bitmap::decode, model::decode_bitmap));
    }
}

#[test]
fn decoded_plus_residual_is_the_input_to_one_rounding() {
    for case in cases(4, &[0.3]) {
        let (values, decoded) =
            (case.array(), Array::new(case.dtype, &vec![0.0; case.values.len()], 1));
        let words = Array::of_words(&vec![0; bitmap::message_words(case.values.len())], 1);
        bitmap::encode(&host(), values.output(), case.threshold, words.output()).unwrap();
        bitmap::decode(&host(), words.view(), decoded.output()).unwrap();
        for ((input, sent), left) in case.values.iter().zip(decoded.values()).zip(values.values()) {
            assert!(
                !input.is_finite() || left == rounded(case.dtype, input - sent),
                "{input} is not {sent} + {left}"
            );
        }
    }
}

#[test]
fn a_damaged_message_is_decoded_as_it_stands_or_changes_nothing() {
    let mut random = Rng::with_seed(5);
    let mut outcomes = [0, 0];
    for round in 0..4000 {
        let len = random.usize(0..70);
        let case = Case::new(&mut random, REALS[round % 4], len, 0.5);
        let (mut words, decode, model): (_, Decoder, Model) = if random.bool() {
            (case.threshold_model(usize::MAX).0, threshold::decode, model::decode_threshold)
        } else {
            (case.bitmap_model().0, bitmap::decode, model::decode_bitmap)
        };
        let (at, len) = (random.usize(..words.len()), len as i32);
        match random.u8(..5) {
            0 => words.truncate(at),
            1 => words.push(1),
            2 => words[at] ^= 1 << random.u8(..32),
            _ => {
                words[at] =
                    random.choice([0, -1, len, len + 1, -len - 1, i32::MIN, i32::MAX]).unwrap()
            }
        }
        outcomes[usize::from(decodes_as_the_model(&case, &words, decode, model))] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 500), "refused and accepted: {outcomes:?}");
}

#[test]
fn positions_follow_memory_order() {
    // A 2x2 corner of a column-major 3x2 array.
    let mut values = [1.0_f32, 0.0, 9.0, -1.0, 1.0, 9.0];
    let layout = Layout::new(&[2, 2], &[1, 3]).unwrap();
    let corner = Output::of_slice(&mut values, &layout);
    let words = Array::of_words(&[0; 7], 1);
    threshold::take(
        &host(),
        corner,
        1.0,
        marks(corner.view(), 1.0).unwrap().0.view(),
        words.output(),
    )
    .unwrap();
    assert_eq!(words_of(&words)[4..], [1, -3, 4]);
    assert_eq!(values, [0.0, 0.0, 9.0, 0.0, 0.0, 9.0]);
}

#[test]
fn the_flexible_cut_keeps_the_largest_finite_magnitude() {
    let cut = |dtype, values: &[f64], fraction| {
        flexible::cut(&host(), Array::new(dtype, values, 2).view(), fraction)
    };
    for dtype in REALS {
        assert_eq!(cut(dtype, &[1.0, -8.0, f64::NAN, f64::INFINITY], 0.25).unwrap(), 6.0);
        assert_eq!(cut(dtype, &[], 0.25).unwrap(), 0.0);
        assert!(
            [-0.1, 1.0, f64::NAN].into_iter().all(|fraction| cut(dtype, &[1.0], fraction).is_err())
        );
    }
    assert_eq!(cut(DType::F64, &[0.1], 0.0).unwrap(), 0.1_f32.next_down());
    assert_eq!(cut(DType::F64, &[1e300], 0.5).unwrap(), f32::MAX);
}
