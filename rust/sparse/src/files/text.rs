//! What the text formats share: lines, and numbers.

use std::fmt;
use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use nd4rs_core::{DType, Result, ensure, invalid};

use super::io_error;
use crate::stored::rounded;

/// Keeps a file without line feeds, which gzip can make a thousand times smaller, from filling the memory.
const LONGEST_LINE_MIB: u64 = 256;

/// Calls `action` with each line that is not blank, trimmed, and puts the line's number in its error.
pub fn for_each_line(source: impl Read, mut action: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let mut source = BufReader::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(source));
    let (mut bytes, mut number) = (Vec::new(), 0_u64);
    while source.by_ref().take((LONGEST_LINE_MIB << 20) + 1).read_until(b'\n', &mut bytes).map_err(io_error)? > 0 {
        ensure!(
            bytes.len() as u64 <= LONGEST_LINE_MIB << 20,
            "line {}: it is longer than {LONGEST_LINE_MIB} MiB",
            number + 1
        );
        // Only comments may leave ASCII, so their encoding does not matter.
        for line in String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n']).split('\r') {
            number += 1;
            let line = line.trim();
            if !line.is_empty() {
                action(line).map_err(|error| explain(error, line).within(format_args!("line {number}")))?;
            }
        }
        bytes.clear();
    }
    Ok(())
}

fn explain(error: nd4rs_core::Error, line: &str) -> nd4rs_core::Error {
    if line.contains(|c: char| c.is_control() && !c.is_whitespace()) {
        return invalid!(
            "this is not text. Unpack a compressed file first, unless it is gzip and its name ends in .gz"
        );
    }
    error
}

/// The start of some input, in quotes.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.chars().take(60).collect::<String>().escape_default())
}

pub fn whole_number(token: &str, what: &str) -> Result<usize> {
    let number = token.parse::<i64>().ok().and_then(|number| usize::try_from(number).ok());
    number.ok_or_else(|| invalid!("{what} must be a whole number from 0 to 2^63 - 1, and is {}", quoted(token)))
}

/// Reads a value that is to be stored as a `dtype`.
pub fn real_number(token: &str, dtype: DType) -> Result<f64> {
    // Going through DOUBLE would round a FLOAT twice.
    let parse = |text: &str| if dtype == DType::F64 { text.parse() } else { text.parse::<f32>().map(f64::from) };
    // Fortran writes the exponent of a double with a D.
    let value = parse(token).or_else(|_| parse(&token.replace(['d', 'D'], "e")));
    let value = value.map_err(|_| invalid!("{} is not a number", quoted(token)))?;
    let overflows = rounded(value, dtype).is_infinite() && token.contains(|c: char| c.is_ascii_digit());
    ensure!(!overflows, "{} is too large for {dtype}", quoted(token));
    Ok(value)
}

/// Shows a value of this type with the fewest digits that read back as it.
pub struct Shortest(pub f64, pub DType);

impl fmt::Display for Shortest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            // Without ".0", for programs that read labels and counts as integers.
            Self(value, _) if value.fract() == 0.0 && value.abs() < 1e15 => write!(f, "{value}"),
            Self(value, DType::F64) => write!(f, "{value:?}"),
            Self(value, _) => write!(f, "{:?}", value as f32),
        }
    }
}
