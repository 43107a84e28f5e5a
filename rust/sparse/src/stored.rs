//! The buffers of a stored array, in the types that it keeps for life.

use nd4rs_core::{DType, Element, Result, ensure, f16};
use nd4rs_host::Host;

use crate::buffer::Buffer;

/// The coordinates of the entries along one axis. They take 32 bits if the axis is short enough,
/// which saves a third of the bytes that a FLOAT product streams. The axis alone decides, so growth
/// never changes the width.
pub enum Indices {
    Narrow(Buffer<i32>),
    Wide(Buffer<i64>),
}

pub enum Values {
    Half(Buffer<f16>),
    Float(Buffer<f32>),
    Double(Buffer<f64>),
}

/// Evaluates the body with the typed buffer of some [`Indices`].
macro_rules! with_indices {
    ($indices:expr, $buffer:ident => $body:expr) => {
        match $indices {
            $crate::stored::Indices::Narrow($buffer) => $body,
            $crate::stored::Indices::Wide($buffer) => $body,
        }
    };
}

/// Evaluates the body with the typed buffer of some [`Values`].
macro_rules! with_values {
    ($values:expr, $buffer:ident => $body:expr) => {
        match $values {
            $crate::stored::Values::Half($buffer) => $body,
            $crate::stored::Values::Float($buffer) => $body,
            $crate::stored::Values::Double($buffer) => $body,
        }
    };
}

pub(crate) use {with_indices, with_values};

impl Indices {
    pub fn new(host: &Host, coordinates: &[i64], side: usize) -> Result<Self> {
        if i32::try_from(side).is_ok() {
            Buffer::converted(host, coordinates).map(Self::Narrow)
        } else {
            Buffer::converted(host, coordinates).map(Self::Wide)
        }
    }

    pub fn duplicate(&self) -> Result<Self> {
        match self {
            Self::Narrow(buffer) => buffer.duplicate().map(Self::Narrow),
            Self::Wide(buffer) => buffer.duplicate().map(Self::Wide),
        }
    }
}

impl Values {
    pub fn new<S: Element>(host: &Host, values: &[S], dtype: DType) -> Result<Self> {
        check_dtype(dtype)?;
        match dtype {
            DType::F16 => Buffer::converted(host, values).map(Self::Half),
            DType::F32 => Buffer::converted(host, values).map(Self::Float),
            _ => Buffer::converted(host, values).map(Self::Double),
        }
    }

    pub fn duplicate(&self) -> Result<Self> {
        match self {
            Self::Half(buffer) => buffer.duplicate().map(Self::Half),
            Self::Float(buffer) => buffer.duplicate().map(Self::Float),
            Self::Double(buffer) => buffer.duplicate().map(Self::Double),
        }
    }

    pub fn dtype(&self) -> DType {
        match self {
            Self::Half(_) => DType::F16,
            Self::Float(_) => DType::F32,
            Self::Double(_) => DType::F64,
        }
    }

    pub fn get(&self, position: usize) -> f64 {
        with_values!(self, values => Element::to_f64(values[position]))
    }

    pub fn set(&mut self, position: usize, value: f64) {
        with_values!(self, values => values[position] = value.convert());
    }
}

pub fn check_dtype(dtype: DType) -> Result<()> {
    let is_known = matches!(dtype, DType::F16 | DType::F32 | DType::F64);
    ensure!(is_known, "sparse arrays are HALF, FLOAT or DOUBLE, and not {dtype}");
    Ok(())
}

/// What `value` becomes when it is stored as a `dtype`.
#[inline]
pub fn rounded(value: f64, dtype: DType) -> f64 {
    match dtype {
        DType::F16 => value.convert::<f16>().into(),
        DType::F32 => value.convert::<f32>().into(),
        _ => value,
    }
}
