//! Hands the threshold and bitmap formats to a GPU. A message that is at fault is left to the CPU, which says why.

use nd4rs_core::{Element, Layout, Order, View};
use nd4rs_cpu::copy::copy;
use nd4rs_cuda::codec;

use crate::bitmap::{self, Steps};
use crate::header::{Format, HEADER_WORDS, Header};
use crate::packed::Packed;
use crate::real::with_real;

fn steps(values: View, threshold: f32) -> codec::Steps {
    with_real!(values.dtype(), T => {
        let own = Steps::<T>::new(threshold);
        let [whole, negative_half, signed_from] = [own.whole, own.negative_half, own.signed_from()].map(Element::to_f64);
        codec::Steps { whole, negative_half, signed_from }
    })
}

/// Lends the values and a message's body. If the kernel has run, its changes are carried back.
fn with_both<R>(values: &Packed, words: &Packed, kernel: impl FnOnce(View, View) -> Option<R>) -> Option<R> {
    let is_for_gpu = values.is_for_gpu() && words.is_for_gpu();
    let result = is_for_gpu
        .then(|| values.with_vector(0, |values| words.with_vector(HEADER_WORDS, |body| kernel(values, body))));
    result.flatten().inspect(|_| values.write_back())
}

/// Copies a few words from `start` on, to the host or from it.
fn exchange(words: &Packed, start: usize, own: &mut [i32], is_upload: bool) {
    let layout = Layout::dense(&[own.len()], Order::RowMajor).expect("a few words");
    let own = View::of_slice(own, &layout);
    words.with_vector(start, |words| {
        if is_upload { copy(own, words.relaid(&layout)) } else { copy(words.relaid(&layout), own) }
    });
}

fn write_header(header: Header, words: &Packed) {
    let mut start = [0; HEADER_WORDS];
    header.write(&mut start);
    exchange(words, 0, &mut start, true);
    words.write_back();
}

pub fn mark(values: &Packed, threshold: f32, marks: &Packed) -> Option<usize> {
    let run = |values: View| marks.with_vector(0, |marks| codec::mark(values, steps(values, threshold), marks));
    values.is_for_gpu().then(|| values.with_vector(0, run)).flatten().inspect(|_| marks.write_back())
}

pub fn take(values: &Packed, header: Header, marks: &Packed, words: &Packed) -> bool {
    let run = |values: View, body: View| {
        let take = |marks: View| codec::take(values, steps(values, header.threshold), marks, body);
        (body.is_empty() || marks.with_vector(0, take)).then_some(())
    };
    with_both(values, words, run).inspect(|()| write_header(header, words)).is_some()
}

pub fn encode_bitmap(values: &Packed, header: Header, words: &Packed) -> Option<usize> {
    with_both(values, words, |values, body| codec::encode_bitmap(values, steps(values, header.threshold), body))
        .inspect(|_| write_header(header, words))
}

pub fn decode(format: Format, words: &Packed, target: &Packed) -> bool {
    let run = |target: View, body: View| {
        let (mut start, mut last, len) = ([0; HEADER_WORDS], [0], target.len());
        exchange(words, 0, &mut start, false);
        let (Header { count, threshold, .. }, _) = Header::read(&start, format, len).ok()?;
        let steps = steps(target, threshold);
        if format == Format::Threshold {
            return (count == body.len() && codec::add_entries(body, steps, target)).then_some(());
        }
        (count == len && HEADER_WORDS + body.len() == bitmap::message_words(len)).then_some(())?;
        exchange(words, HEADER_WORDS + body.len() - 1, &mut last, false);
        (bitmap::ends_cleanly(last[0], len) && codec::add_bitmap(body, steps, target)).then_some(())
    };
    words.is_for_gpu()
        && words.with_vector(0, |words| words.len() >= HEADER_WORDS)
        && with_both(target, words, run).is_some()
}
