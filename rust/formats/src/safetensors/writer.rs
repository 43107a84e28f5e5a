use std::collections::HashMap;
use std::path::Path;

use nd4rs_core::{Order, Result, View, ensure, invalid};
use safetensors::tensor::TensorView;
use serde_json::json;

use super::{INDEX_SUFFIX, TYPES};
use crate::io_error;

fn byte_len(array: &View) -> usize {
    array.len() * array.dtype().width()
}

fn described<'a>(&(name, array): &(&'a str, View<'a>)) -> Result<(&'a str, TensorView<'a>)> {
    ensure!(name != "__metadata__", "the format keeps the name '{name}' for itself");
    ensure!(array.is_dense(Order::RowMajor), "only a row-major array without gaps can be written");
    let bytes = match byte_len(&array) {
        0 => &[],
        // SAFETY: a dense view is this many initialised bytes from its first, which live for `'a`.
        len => unsafe { std::slice::from_raw_parts(array.first(), len) },
    };
    let &(_, dtype) = TYPES.iter().find(|pair| pair.0 == array.dtype()).expect("it has every type");
    let view = TensorView::new(dtype, array.shape().to_vec(), bytes);
    Ok((name, view.map_err(|cause| invalid!("{cause}"))?))
}

fn write_described(arrays: &[(&str, TensorView)], path: &Path) -> Result<()> {
    // Without this, some releases of Transformers refuse a file.
    let about = HashMap::from([("format".to_owned(), "pt".to_owned())]);
    let arrays = arrays.iter().map(|(name, view)| (name, view));
    safetensors::serialize_to_file(arrays, Some(about), path).map_err(|cause| invalid!("{cause}"))
}

/// The arrays are row-major without gaps.
pub fn write(arrays: &[(&str, View)], path: &Path) -> Result<()> {
    write_described(&arrays.iter().map(described).collect::<Result<Vec<_>>>()?, path)
}

/// A shard has more than `shard_bytes` of elements only if those are one array's.
pub fn write_shards(arrays: &[(&str, View)], index: &Path, shard_bytes: usize) -> Result<()> {
    let stem = index.file_name().and_then(|name| name.to_str()?.strip_suffix(INDEX_SUFFIX));
    let stem = stem.ok_or_else(|| invalid!("the name of an index must end in '{INDEX_SUFFIX}'"))?;
    let (mut shards, mut filled): (Vec<Vec<_>>, usize) = (Vec::new(), 0);
    for named in arrays {
        filled += byte_len(&named.1);
        match shards.last_mut().filter(|_| filled <= shard_bytes) {
            Some(shard) => shard.push(described(named)?),
            None => {
                shards.push(vec![described(named)?]);
                filled = byte_len(&named.1);
            }
        }
    }
    let mut shard_of = serde_json::Map::new();
    for (shard, number) in shards.iter().zip(1..) {
        let file = format!("{stem}-{number:05}-of-{:05}.safetensors", shards.len());
        write_described(shard, &index.with_file_name(&file))?;
        shard_of.extend(shard.iter().map(|named| (named.0.to_owned(), json!(file))));
    }
    let total: usize = arrays.iter().map(|named| byte_len(&named.1)).sum();
    let whole = json!({ "metadata": { "total_size": total }, "weight_map": shard_of });
    std::fs::write(index, format!("{whole:#}\n")).map_err(io_error)
}
