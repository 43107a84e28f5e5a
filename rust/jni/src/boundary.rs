//! The one wrapper around every native method.

use std::panic::{AssertUnwindSafe, catch_unwind};

use jni::errors::JniError;
use jni::{Env, EnvUnowned, Outcome};
use nd4rs_core::{Error, ErrorKind, Result};

use crate::jvm::Jvm;

/// Runs a method's body. On failure it throws, and returns a value that Java never sees.
#[inline(always)]
pub fn guard<'local, T: Default>(
    mut env: EnvUnowned<'local>,
    body: impl FnOnce(&mut EnvUnowned<'local>) -> Result<T>,
) -> T {
    #[cfg(windows)]
    if !crate::stack::has_room() {
        Jvm::of(&env)
            .throw(c"java/lang/StackOverflowError", "too little stack is left for a kernel");
        return T::default();
    }
    #[cfg(windows)]
    let body = |env: &mut EnvUnowned<'local>| crate::stack::in_new_frame(|| body(env));
    let error = match catch_unwind(AssertUnwindSafe(|| body(&mut env))) {
        Ok(Ok(value)) => return value,
        Ok(Err(error)) => error,
        Err(payload) => Error::from_panic(payload.as_ref()),
    };
    throw(&env, &error);
    T::default()
}

#[cold]
fn throw(env: &EnvUnowned, error: &Error) {
    let class = match error.kind() {
        ErrorKind::Invalid => c"org/nd4j/linalg/exception/ND4JIllegalStateException",
        ErrorKind::IllegalArgument => c"java/lang/IllegalArgumentException",
        ErrorKind::Unsupported => c"java/lang/UnsupportedOperationException",
        ErrorKind::OutOfMemory => c"java/lang/OutOfMemoryError",
        ErrorKind::DeviceFull => c"io/nd4rs/internal/memory/DeviceFullError",
        ErrorKind::Internal => c"java/lang/IllegalStateException",
    };
    Jvm::of(env).throw(class, &error.to_string());
}

/// Touches Java's strings and arrays. Entering costs ten times a bare call, so hot methods stay out.
/// What runs Java code goes through [`Jvm`] instead.
pub fn with_env<'local, T>(
    env: &mut EnvUnowned<'local>,
    action: impl FnOnce(&mut Env<'local>) -> jni::errors::Result<T>,
) -> Result<T> {
    match env.with_env(action).into_outcome() {
        Outcome::Ok(value) => Ok(value),
        // The crate has cleared the JVM's own error.
        Outcome::Err(jni::errors::Error::JniCall(JniError::NoMemory)) => {
            Err(Error::new(ErrorKind::OutOfMemory, "Java heap space"))
        }
        Outcome::Err(cause) => {
            Err(Error::new(ErrorKind::Internal, format_args!("a JNI call failed: {cause}")))
        }
        Outcome::Panic(payload) => Err(Error::from_panic(payload.as_ref())),
    }
}

/// Defines methods of `io.nd4rs.internal.jni.Native`. Each body returns a `Result`. They are
/// `unsafe`, since Java vouches for their handles and addresses. Under test the macro also lists
/// the methods, and Java's declarations are made from that list.
macro_rules! natives {
    ($(
        $(#[doc = $doc:literal])*
        fn $name:ident($env:pat $(, $parameter:ident: $kind:ty)* $(,)?) -> $result:ty $body:block
    )+) => {
        $(
            $(#[doc = $doc])*
            #[allow(non_snake_case, clippy::too_many_arguments)]
            #[unsafe(
                export_name = concat!("Java_io_nd4rs_internal_jni_Native_", stringify!($name))
            )]
            unsafe extern "system" fn $name<'local>(
                env: jni::EnvUnowned<'local>,
                _class: jni::objects::JClass<'local>,
                $($parameter: $kind),*
            ) -> $result {
                $crate::boundary::guard(env, |$env| $body)
            }
        )+

        #[cfg(test)]
        pub const METHODS: &[$crate::declarations::Method] = &[$($crate::declarations::Method {
            doc: &[$($doc),*],
            name: stringify!($name),
            parameters: &[$((stringify!($parameter), stringify!($kind))),*],
            result: stringify!($result),
        }),+];
    };
}

pub(crate) use natives;

/// A size or an offset from Java.
#[inline]
pub fn size(value: impl Into<i64>) -> Result<usize> {
    let value = value.into();
    usize::try_from(value).map_err(|_| nd4rs_core::invalid!("{value} is not a size"))
}
