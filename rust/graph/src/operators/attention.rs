//! Attention, and rotary embeddings. Heads are [example, head, place, feature].

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Layout, Result, View, ensure};
use nd4rs_op::array::Array;
use nd4rs_spec::formulas::activation::SCALED_TANH;
use nd4rs_spec::formulas::arithmetic::{ADD, SCALE, SUBTRACT};
use nd4rs_spec::formulas::comparison::{EQUAL, LESS};
use nd4rs_spec::{Attention, Fold, UndefinedRows};

use super::Operator;
use super::activations::softmax;
use super::padding::padded;
use super::products::product;
use crate::arrays::{Arrays, apply, counted, filled, joined, listed, select, size};
use crate::call::Call;

pub static OPERATORS: &[Operator] = &[
    Operator::many("Attention", attention).inputs(7).attributes(
        "is_causal kv_num_heads left_window_size q_num_heads qk_matmul_output_mode \
         right_window_size scale softcap softmax_precision",
    ),
    Operator::one("RotaryEmbedding", rotate)
        .inputs(4)
        .attributes("interleaved num_heads rotary_embedding_dim"),
];

const MASK: usize = 3;
const PAST_KEYS: usize = 4;
const PAST_VALUES: usize = 5;
const KEY_COUNTS: usize = 6;
const SCORES: usize = 3;

/// An input of three axes has its heads side by side in the last, and an attribute counts them.
fn heads_of<'a>(call: &Call<'a>, place: usize, count: &str) -> Result<Array<'a>> {
    let x = call.at(place)?;
    if x.rank() == 4 {
        return Ok(x.clone());
    }
    let ([examples, len, width], count) = (x.sides()?, size(call.needed_int(count)?)?);
    ensure!(count > 0, "there are no heads");
    x.shaped(&[examples, len, count, width / count])?.permuted(&[0, 2, 1, 3])
}

/// Undoes [`heads_of`] the first input.
fn like_first_input<'a>(call: &Call, heads: Array<'a>) -> Result<Array<'a>> {
    let [examples, count, len, width] = heads.sides()?;
    if call.at(0)?.rank() == 4 {
        return Ok(heads);
    }
    heads.permuted(&[0, 2, 1, 3])?.shaped(&[examples, len, count * width])
}

/// Has the kernel weigh the values. Keys are transposed, and all operands have one batch shape. The
/// result lies with its last batch axis inside its rows, so that joining the heads takes no copy.
pub fn attend<'a>(
    [queries, keys, values]: [&Array<'a>; 3],
    biases: &[Array<'a>],
    scale: f64,
    undefined_rows: UndefinedRows,
) -> Result<Array<'a>> {
    let rank = queries.rank();
    let mut axes: Vec<usize> = (0..rank).collect();
    axes.swap(rank - 3, rank - 2);
    let mut shape: Vec<usize> = axes.iter().map(|&axis| queries.shape()[axis]).collect();
    shape[rank - 1] = values.shape()[rank - 1];
    let result = Array::new(queries.cx(), queries.dtype(), &shape)?.permuted(&axes)?;
    let biases: Vec<View> = biases.iter().map(Array::view).collect();
    let [queries, keys, values] = [queries, keys, values].map(Array::view);
    let spec = Attention { queries, keys, values, biases: &biases, scale, undefined_rows };
    result.cx().attention(&spec, result.output())?;
    Ok(result)
}

/// 0 where a key may be seen, and else minus infinity.
fn bias_of<'a>(is_seen: &Array<'a>) -> Result<Array<'a>> {
    let zero = filled(is_seen.cx(), DType::F32, &[], 0.0)?;
    select(is_seen, &zero, &zero.number(f64::NEG_INFINITY)?)
}

/// The bias that keeps each query to its window, as [example, 1, query, key]. It depends only on
/// how far a key is after a query, so it is a view of one value for each such distance.
fn window_bias<'a>(
    call: &Call<'a>,
    first_places: &[i64],
    [queries, keys]: [usize; 2],
) -> Result<Option<Array<'a>>> {
    let bound = |name| call.int_or(name, -1).map(|size| if size < 0 { i64::MAX } else { size });
    let ahead = if call.flag("is_causal")? { 0 } else { bound("right_window_size")? };
    let behind = bound("left_window_size")?;
    if ahead.min(behind) == i64::MAX || queries == 0 {
        return Ok(None);
    }
    let distances = |&first: &i64| {
        (1 - queries as i64..keys as i64).map(move |distance| distance.saturating_sub(first))
    };
    let is_seen =
        first_places.iter().flat_map(distances).map(|it| u8::from((-behind..=ahead).contains(&it)));
    let len = queries + keys - 1;
    let by_distance =
        bias_of(&listed(call.cx, &[first_places.len() * len], &scratch::collect(is_seen)?)?)?;
    let shape = [first_places.len(), 1, queries, keys];
    let layout = Layout::new(&shape, &[len as isize, 0, -1, 1])?;
    Ok(Some(by_distance.part(queries as isize - 1, layout)))
}

/// Each is to be added to the scores, whose shape it has.
fn biases<'a>(call: &Call<'a>, scores: [usize; 4], past: usize) -> Result<Vec<Array<'a>>> {
    let ([examples, _, queries, keys], mut biases) = (scores, Vec::new());
    if let Some(mask) = call.optional(MASK) {
        let bias = if mask.dtype() == DType::Bool { bias_of(mask)? } else { mask.clone() };
        // From opset 24 on, even a mask for one key is padded, and does not broadcast.
        let covered = bias.shape().last().filter(|&&len| len != 1 || call.opset >= 24);
        let lacking = covered.map(|&len| (bias.rank() - 1, [0, keys.saturating_sub(len) as i64]));
        biases.push(padded(&bias, lacking.as_slice(), &bias.number(f64::NEG_INFINITY)?)?);
    }
    let mut first_places = vec![past as i64];
    if let Some(counts) = call.optional(KEY_COUNTS) {
        let counts = counts.shaped(&[examples, 1, 1, 1])?;
        biases.push(bias_of(&apply(&LESS, &[&counted(call.cx, keys)?, &counts], &[])?)?);
        first_places = counts.values::<i64>()?;
        first_places.iter_mut().for_each(|count| *count = count.saturating_sub(queries as i64));
    }
    biases.extend(window_bias(call, &first_places, [queries, keys])?);
    biases.iter().map(|bias| bias.stretched(&scores)).collect()
}

/// For what the kernel does not do. Returns the result, and the scores at the stage that is asked for.
fn attend_in_steps<'a>(
    call: &Call<'a>,
    [queries, keys, values]: [&Array<'a>; 3],
    biases: &[Array<'a>],
    scale: f64,
) -> Result<(Array<'a>, Array<'a>)> {
    let raw = apply(&SCALE, &[&product(queries, keys, queries.dtype().real())?], &[scale])?;
    let cap = call.float_or("softcap", 0.0)?;
    let capped =
        if cap > 0.0 { apply(&SCALED_TANH, &[&raw], &[cap, cap.recip()])? } else { raw.clone() };
    let biased =
        biases.iter().try_fold(capped.clone(), |sum, bias| apply(&ADD, &[&sum, bias], &[]))?;
    let last = biased.rank() - 1;
    let peaks = Array::reduce(Fold::Max, None, &[&biased], &[last])?;
    let sees_nothing = apply(&EQUAL, &[&peaks, &peaks.number(f64::NEG_INFINITY)?], &[])?;
    let weights = select(&sees_nothing, &peaks.number(0.0)?, &softmax(&biased, last)?)?;
    let result = product(&weights, values, queries.dtype())?;
    let stage = size(call.int_or("qk_matmul_output_mode", 0)?)?;
    ensure!(stage < 4, "'qk_matmul_output_mode' is {stage}");
    Ok((result, [raw, capped, biased, weights][stage].cast(queries.dtype())?))
}

fn attention<'a>(call: &Call<'a>) -> Result<Vec<Array<'a>>> {
    let queries = heads_of(call, 0, "q_num_heads")?;
    let with_past = |place, past| {
        let new = heads_of(call, place, "kv_num_heads")?;
        let Some(past) = call.optional(past) else { return Ok(new) };
        past.sides::<4>()?;
        joined(&[past, &new], 2)
    };
    let (keys, values) = (with_past(1, PAST_KEYS)?, with_past(2, PAST_VALUES)?);
    let [examples, heads, len, depth] = queries.sides()?;
    let [_, key_heads, key_len, width] = values.sides()?;
    let fits = queries.dtype().is_float()
        && keys.shape() == [examples, key_heads, key_len, depth]
        && values.shape()[0] == examples
        && key_heads > 0
        && heads % key_heads == 0;
    ensure!(fits, "the queries, keys and values do not fit");
    let scores = [examples, heads, len, key_len];
    let past = call.optional(PAST_KEYS).map_or(0, |past| past.shape()[2]);

    // Several heads of queries may share one of keys.
    let sharing = heads / key_heads;
    let grouped = |x: &Array<'a>| x.subview(|all| all.split(1, key_heads, sharing));
    let shared = |x: &Array<'a>| x.subview(|all| all.with_axis(2, sharing));
    let operands = [&grouped(&queries)?, &shared(&keys.transposed()?)?, &shared(&values)?];
    let biases: Vec<_> = biases(call, scores, past)?.iter().map(grouped).collect::<Result<_>>()?;
    let scale = call.float_or("scale", (depth as f64).sqrt().recip())?;
    let (result, shown) = if call.has_output(SCORES) || call.float_or("softcap", 0.0)? > 0.0 {
        let (result, shown) = attend_in_steps(call, operands, &biases, scale)?;
        (result, Some(shown.shaped(&scores)?))
    } else {
        (attend(operands, &biases, scale, UndefinedRows::ZeroIfMasked)?, None)
    };
    let result = like_first_input(call, result.shaped(&[examples, heads, len, width])?)?;
    Ok([result, keys, values].into_iter().chain(shown).collect())
}

fn rotate<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let heads = heads_of(call, 0, "num_heads")?;
    let [examples, _, len, width] = heads.sides()?;
    let turned =
        Some(size(call.int_or("rotary_embedding_dim", 0)?)?).filter(|&it| it > 0).unwrap_or(width);
    ensure!(
        turned <= width && turned % 2 == 0,
        "{turned} of {width} features cannot be turned in pairs"
    );
    let pairs = turned / 2;
    let by_place = |table: &Array<'a>| {
        let rows = match call.optional(3) {
            Some(places) => {
                table.sides::<2>()?;
                table.taken(0, &places.values()?)?.shaped(&[places.shape(), &[pairs]].concat())?
            }
            None => table.clone(),
        };
        rows.stretched(&[examples, len, pairs])?.with_axis(1)
    };
    let (cosines, sines) = (by_place(call.at(1)?)?, by_place(call.at(2)?)?);
    let (second_start, step) = if call.flag("interleaved")? { (1, 2) } else { (pairs, 1) };
    let half_of = |x: &Array<'a>, start| x.subview(|all| all.stepped(3, start, pairs, step));
    let (first, second) = (half_of(&heads, 0)?, half_of(&heads, second_start)?);
    let result = heads.converted(heads.dtype())?;
    half_of(&result, 0)?.set(&SUBTRACT, &[&first.times(&cosines)?, &second.times(&sines)?], &[])?;
    half_of(&result, second_start)?.set(
        &ADD,
        &[&first.times(&sines)?, &second.times(&cosines)?],
        &[],
    )?;
    like_first_input(call, result)
}
