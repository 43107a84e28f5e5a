//! Makes constants of a file's tensors.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Component, Path};

use nd4rs_core::shape_cache::check_rank;
use nd4rs_core::{Constant, DType, Dims, Element, Layout, Order, Result, Tensor, ensure, invalid};
use nd4rs_graph::dtype_of_code;

use crate::source::{Source, Span};
use crate::{io_error, proto};

const _: () = assert!(cfg!(target_endian = "little"), "a file's bytes are taken as they are");

pub fn constant(tensor: &proto::Tensor, source: &mut Source) -> Result<Constant> {
    read(tensor, source).map_err(|error| error.within(format_args!("tensor '{}'", tensor.name)))
}

fn read(tensor: &proto::Tensor, source: &mut Source) -> Result<Constant> {
    check_rank(tensor.shape.len())?;
    let shape: Option<Dims> = tensor.shape.iter().map(|&side| usize::try_from(side).ok()).collect();
    let shape = shape.ok_or_else(|| invalid!("its shape is {:?}", tensor.shape))?;
    let form = Form {
        dtype: dtype_of_code(tensor.dtype.into())?,
        layout: Layout::dense(&shape, Order::RowMajor)?,
    };
    if tensor.is_external {
        let (mut file, len) = open_external(tensor, source.path, form.bytes())?;
        return form.filled(len, |bytes| file.read_exact(bytes).map_err(io_error));
    }
    let raw = Span::of_field(&tensor.raw);
    if raw.len > 0 {
        return form.filled(raw.len, |bytes| source.read(raw.start, bytes));
    }
    match form.dtype {
        DType::F32 => form.of_words(&tensor.floats, |value| value.to_bits().into()),
        DType::F64 => form.of_words(&tensor.doubles, f64::to_bits),
        DType::I64 => form.of_words(&tensor.longs, |value| value as u64),
        DType::U32 | DType::U64 => form.of_words(&tensor.unsigned_longs, |value| value),
        _ => form.of_words(&tensor.ints, |value| value as u64),
    }
}

struct Form {
    dtype: DType,
    layout: Layout,
}

impl Form {
    fn bytes(&self) -> u64 {
        (self.layout.len() * self.dtype.width()) as u64
    }

    /// Nothing is allocated unless so many bytes are `given` as it needs.
    fn filled(&self, given: u64, fill: impl FnOnce(&mut [u8]) -> Result<()>) -> Result<Constant> {
        let (dtype, shape, needed) = (self.dtype, self.layout.shape(), self.bytes());
        ensure!(given == needed, "{dtype}{shape:?} needs {needed} bytes, but it has {given}");
        let tensor = Tensor::on_host(dtype, shape, Order::RowMajor)?;
        if needed > 0 {
            // SAFETY: the tensor is new, initialised, dense and this long.
            fill(unsafe {
                std::slice::from_raw_parts_mut(tensor.output().first(), needed as usize)
            })?;
        }
        Ok(tensor.freeze())
    }

    /// An element has the low bytes of its value's word.
    fn of_words<T: Element>(&self, values: &[T], word_of: impl Fn(T) -> u64) -> Result<Constant> {
        let width = self.dtype.width();
        self.filled((values.len() * width) as u64, |bytes| {
            for (element, &value) in bytes.chunks_exact_mut(width).zip(values) {
                element.copy_from_slice(&word_of(value).to_le_bytes()[..width]);
            }
            Ok(())
        })
    }
}

/// Returns the file at the tensor's start, and how many of the tensor's bytes it has.
fn open_external(tensor: &proto::Tensor, model: Option<&Path>, needed: u64) -> Result<(File, u64)> {
    let entry = |key: &str| {
        tensor.external_data.iter().find(|it| it.key == key).map(|it| it.value.as_str())
    };
    let number = |key, default: u64| {
        entry(key)
            .map_or(Ok(default), |text| text.parse().map_err(|_| invalid!("its {key} is '{text}'")))
    };
    let location = entry("location").unwrap_or_default();
    let model = model.ok_or_else(|| {
        invalid!("it is in the file '{location}', so the model must be loaded by its path")
    })?;
    let open = || {
        let mut file = open_beside(model, Path::new(location))?;
        let (offset, whole) = (number("offset", 0)?, file.metadata().map_err(io_error)?.len());
        file.seek(SeekFrom::Start(offset.min(whole))).map_err(io_error)?;
        Ok((file, number("length", needed)?.min(whole.saturating_sub(offset))))
    };
    open()
        .map_err(|error: nd4rs_core::Error| error.within(format_args!("its data in '{location}'")))
}

/// A link may lead only within the model's folder, or within the folder that the model itself is a
/// link into, as in Hugging Face's cache.
fn open_beside(model: &Path, location: &Path) -> Result<File> {
    let folder_of = |file: &Path| std::path::absolute(file)?.with_file_name("").canonicalize();
    let is_downward =
        location.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
    ensure!(is_downward, "that is outside the model's folder");
    let own = folder_of(model).map_err(io_error)?;
    let linked = model.canonicalize().and_then(|target| folder_of(&target)).map_err(io_error)?;
    let path = own.join(location).canonicalize().map_err(io_error)?;
    ensure!(
        path.starts_with(own) || path.starts_with(linked),
        "that is outside the model's folder"
    );
    // Opening a pipe would wait for ever.
    ensure!(path.is_file(), "that is not a file");
    File::open(path).map_err(io_error)
}
