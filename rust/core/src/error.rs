use std::any::Any;
use std::fmt;

/// Decides which exception a caller sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The caller's arguments are at fault. Nothing was changed.
    Invalid,
    /// As `Invalid`, where ND4J's callers expect Java's `IllegalArgumentException`.
    IllegalArgument,
    /// The request makes sense, but is not built.
    Unsupported,
    OutOfMemory,
    /// A device is out of memory, and the call can be made again once some is free.
    DeviceFull,
    /// A panic, which is a fault in this library, or a failure of a device.
    Internal,
}

/// Boxed, so that the `Result` of a hot call fits in a register.
#[derive(Debug)]
pub struct Error(Box<(ErrorKind, String)>);

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new((kind, message.to_string())))
    }

    pub fn from_panic(payload: &(dyn Any + Send)) -> Self {
        let text = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(payload.downcast_ref::<&str>().copied());
        Self::new(
            ErrorKind::Internal,
            format_args!("internal error in nd4j-rust: {}", text.unwrap_or("no message")),
        )
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    /// Puts what was being done before the message.
    #[must_use]
    pub fn within(self, context: impl fmt::Display) -> Self {
        Self::new(self.kind(), format_args!("{context}: {self}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

impl std::error::Error for Error {}

/// Makes an [`ErrorKind::Invalid`] error from a format string.
#[macro_export]
macro_rules! invalid {
    ($($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::Invalid, format_args!($($message)+))
    };
}

/// Returns an [`ErrorKind::Invalid`] error unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::invalid!($($message)+));
        }
    };
}

/// Makes an [`ErrorKind::Unsupported`] error that names what is not built.
#[macro_export]
macro_rules! unsupported {
    ($($what:tt)+) => {
        $crate::Error::new(
            $crate::ErrorKind::Unsupported,
            format_args!("nd4j-rust does not implement {}", format_args!($($what)+)),
        )
    };
}
