//! Offers the threshold and bitmap formats to a GPU. Each function returns `None` if that declines,
//! and nothing has then changed. A message that is at fault is left to the host, which says why.

use nd4rs_codec::{Format, HEADER_WORDS, Header, Packed, bitmap, check_message, threshold};
use nd4rs_core::{Access, DType, Output, Result, Strided, Subview, View};
use nd4rs_cuda::codec::{self, Steps};

use crate::{Context, fetch};

fn steps(dtype: DType, threshold: f32) -> Steps {
    let [whole, negative_half, signed_from] = bitmap::steps(dtype, threshold);
    Steps { whole, negative_half, signed_from }
}

fn body_of<A: Access>(words: Strided<A>) -> Result<Subview<A>> {
    Subview::new(words).range(0, HEADER_WORDS, words.len() - HEADER_WORDS)
}

fn fetch_words<const N: usize>(words: View, start: usize) -> Result<[i32; N]> {
    let mut fetched = [0; N];
    fetch(Subview::new(words).range(0, start, N)?.view(), &mut fetched)?;
    Ok(fetched)
}

/// Lets `kernel` change the packed values and fill a message's body, and then adds the header.
fn encode<R>(
    cx: &Context,
    values: Output,
    header: Header,
    words: Output,
    kernel: impl FnOnce(Output, Steps, Output) -> Result<Option<R>>,
) -> Result<Option<R>> {
    let steps = steps(values.dtype(), header.threshold);
    let (values, words) = (Packed::new(cx, values)?, Packed::new(cx, words)?);
    let Some(result) = kernel(values.vector(), steps, body_of(words.vector())?.output())? else {
        return Ok(None);
    };
    values.write_back(cx)?;
    let mut start = [0; HEADER_WORDS];
    header.write(&mut start);
    cx.write_values(&start, Subview::new(words.vector()).range(0, 0, HEADER_WORDS)?.output())?;
    words.write_back(cx)?;
    Ok(Some(result))
}

pub fn mark(cx: &Context, values: View, threshold: f32, marks: Output) -> Result<Option<usize>> {
    if cx.gpu_for(&[marks]).is_none() || !values.is_placed() {
        return Ok(None);
    }
    threshold::check_mark(values, threshold, marks.view())?;
    let steps = steps(values.dtype(), threshold);
    let (values, marks) = (Packed::new(cx, values)?, Packed::new(cx, marks)?);
    let output = marks.vector();
    let count = cx.offload(&[output], |gpu| codec::mark(gpu, values.vector(), steps, output))?;
    if count.is_some() {
        marks.write_back(cx)?;
    }
    Ok(count)
}

pub fn take(
    cx: &Context,
    values: Output,
    threshold: f32,
    marks: View,
    words: Output,
) -> Result<Option<()>> {
    if cx.gpu_for(&[values, words]).is_none() {
        return Ok(None);
    }
    let header = threshold::check_take(values.view(), threshold, marks, words.view())?;
    let marks = Packed::new(cx, marks)?;
    encode(cx, values, header, words, |values, steps, body| {
        if body.is_empty() {
            return Ok(Some(()));
        }
        cx.offload(&[values, body], |gpu| codec::take(gpu, values, steps, marks.vector(), body))
    })
}

pub fn encode_bitmap(
    cx: &Context,
    values: Output,
    threshold: f32,
    words: Output,
) -> Result<Option<usize>> {
    if cx.gpu_for(&[values, words]).is_none() {
        return Ok(None);
    }
    let header = bitmap::check_encode(values.view(), threshold, words.view())?;
    encode(cx, values, header, words, |values, steps, body| {
        cx.offload(&[values, body], |gpu| codec::encode_bitmap(gpu, values, steps, body))
    })
}

pub fn decode(cx: &Context, format: Format, words: View, target: Output) -> Result<Option<()>> {
    if cx.gpu_for(&[target]).is_none() || !words.is_placed() || words.len() < HEADER_WORDS {
        return Ok(None);
    }
    check_message(words, target.view())?;
    let (words, target) = (Packed::new(cx, words)?, Packed::new(cx, target)?);
    let added = add(cx, format, words.vector(), target.vector())?;
    if added.is_some() {
        target.write_back(cx)?;
    }
    Ok(added)
}

/// Both are dense vectors.
fn add(cx: &Context, format: Format, words: View, target: Output) -> Result<Option<()>> {
    let len = target.len();
    let start = fetch_words::<HEADER_WORDS>(words, 0)?;
    let Ok((header, _)) = Header::read(&start, format, len) else { return Ok(None) };
    let body = body_of(words)?;
    let is_sound = match format {
        Format::Threshold => header.count == body.view().len(),
        Format::Bitmap => {
            header.count == len
                && words.len() == bitmap::message_words(len)
                && bitmap::ends_cleanly(fetch_words::<1>(words, words.len() - 1)?[0], len)
        }
    };
    if !is_sound {
        return Ok(None);
    }
    let steps = steps(target.dtype(), header.threshold);
    cx.offload(&[target], |gpu| match format {
        Format::Threshold => codec::add_entries(gpu, body.view(), steps, target),
        Format::Bitmap => codec::add_bitmap(gpu, body.view(), steps, target),
    })
}
