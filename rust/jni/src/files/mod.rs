//! Arrays to and from NumPy's files, safetensors and text.

pub mod loaded;
pub mod reading;
pub mod safetensors;
pub mod writing;

use std::io;

use jni::EnvUnowned;
use jni::objects::JString;
use nd4rs_core::{Error, Result, invalid};

use crate::boundary::with_env;

pub fn string(env: &mut EnvUnowned, text: &JString) -> Result<String> {
    with_env(env, |env| text.try_to_string(env))
}

fn io_error(cause: io::Error) -> Error {
    invalid!("{cause}")
}
