use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use nd4rs_core::memory::{ensure_room_for, scratch};
use nd4rs_core::shape_cache::check_rank;
use nd4rs_core::{DType, Dims, Layout, Order, Result, ensure, invalid, unsupported};
use safetensors::tensor::Metadata;

use super::TYPES;
use crate::{Bytes, excerpt, io_error};

/// The format's own limit, which serves for an index too.
const MOST_JSON_BYTES: u64 = 100_000_000;
/// Parsed, JSON may take so many times its bytes.
const JSON_GROWTH: usize = 32;

/// It is row-major.
pub struct Array {
    pub name: String,
    pub dtype: DType,
    pub shape: Dims,
    pub bytes: Bytes,
}

/// A name that ends in `.json` is an index's.
pub fn read_file(path: &Path) -> Result<Vec<Array>> {
    let (file, length) = open(path)?;
    if path.extension().is_some_and(|extension| extension == "json") {
        read_shards(path, &read_json(file, length)?)
    } else {
        read(file, length)
    }
}

fn open(path: &Path) -> Result<(File, u64)> {
    let file = File::open(path).map_err(io_error)?;
    file.metadata().map(|about| (file, about.len())).map_err(io_error)
}

fn read_json(mut source: impl Read, length: u64) -> Result<Bytes> {
    ensure!(length <= MOST_JSON_BYTES, "it has more than {MOST_JSON_BYTES} bytes of JSON");
    ensure_room_for::<u8>(JSON_GROWTH * length as usize)?;
    let mut json = Bytes::new(length as usize)?;
    source.read_exact(&mut json).map_err(io_error).map(|()| json)
}

/// `source` holds `length` bytes.
pub fn read(mut source: impl Read, length: u64) -> Result<Vec<Array>> {
    let mut start = [0; 8];
    source.read_exact(&mut start).map_err(io_error)?;
    ensure!(&start != b"version ", "it is Git LFS's pointer to a file: run `git lfs pull`");
    let header_len = u64::from_le_bytes(start);
    let data_len = length.checked_sub(header_len.saturating_add(8));
    let data_len =
        data_len.ok_or_else(|| invalid!("it is truncated, or is not a safetensors file"))?;
    // The crate checks that the arrays follow one another, and have the bytes of their shapes.
    let header: Metadata = serde_json::from_slice(&read_json(&mut source, header_len)?)
        .map_err(|cause| invalid!("its header is damaged: {}", excerpt(&cause.to_string())))?;
    let promised = header.data_len() as u64;
    ensure!(
        promised <= data_len,
        "it is truncated: it promises {promised} bytes, but {data_len} follow"
    );
    ensure!(promised == data_len, "it has {} bytes after its arrays", data_len - promised);
    scratch::try_collect(header.offset_keys().into_iter().map(|name| {
        let about = header.info(&name).expect("the name is the header's");
        let known = TYPES.iter().find(|pair| pair.1 == about.dtype);
        let &(dtype, _) = known
            .ok_or_else(|| unsupported!("the type {:?}, of '{}'", about.dtype, excerpt(&name)))?;
        check_rank(about.shape.len())?;
        let mut bytes =
            Bytes::new(Layout::dense(&about.shape, Order::RowMajor)?.len() * dtype.width())?;
        source.read_exact(&mut bytes).map_err(io_error)?;
        if dtype == DType::Bool {
            bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
        }
        Ok(Array { name, dtype, shape: about.shape.as_slice().into(), bytes })
    }))
}

fn read_shards(index: &Path, json: &[u8]) -> Result<Vec<Array>> {
    let mut whole: serde_json::Map<_, _> = serde_json::from_slice(json)
        .map_err(|cause| invalid!("it is not an index in JSON: {cause}"))?;
    let map = whole.remove("weight_map").and_then(|map| serde_json::from_value(map).ok());
    let mut shard_of: BTreeMap<String, String> =
        map.ok_or_else(|| invalid!("it has no 'weight_map'"))?;
    let mut arrays = Vec::new();
    for shard in shard_of.values().cloned().collect::<BTreeSet<_>>() {
        let is_beside = Path::new(&shard).file_name().is_some_and(|name| name == shard.as_str());
        ensure!(is_beside, "the shard '{}' is outside the index's folder", excerpt(&shard));
        let own = open(&index.with_file_name(&shard)).and_then(|(file, length)| read(file, length));
        for array in
            own.map_err(|error| error.within(format_args!("shard '{}'", excerpt(&shard))))?
        {
            let is_listed = shard_of.remove(&array.name).is_some_and(|listed| listed == shard);
            ensure!(
                is_listed,
                "it does not put '{}' in '{shard}', which has it",
                excerpt(&array.name)
            );
            scratch::push(&mut arrays, array)?;
        }
    }
    match shard_of.first_key_value() {
        Some((name, shard)) => Err(invalid!("the shard '{shard}' lacks '{}'", excerpt(name))),
        None => Ok(arrays),
    }
}
