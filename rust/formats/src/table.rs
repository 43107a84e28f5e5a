//! Numbers as text: the rows that `numpy.savetxt` and spreadsheets write, and the files of ND4J's `writeTxt`.

use nd4rs_core::{DType, Dims, Error, Layout, Order, Result, View, ensure, invalid};

use crate::excerpt;

/// Numbers in row-major order, in the widest type of the kind that was asked for.
pub struct Table {
    layout: Layout,
    words: Words,
}

impl Table {
    /// Reads a matrix with a row on each line. Rows without values and comments from `#` count for nothing, except
    /// among the first `skipped_lines`. A blank `separator` means any run of white space, and one may end a row.
    pub fn delimited(bytes: &[u8], dtype: DType, separator: &str, skipped_lines: usize) -> Result<Self> {
        let text = decode(bytes)?;
        let mut words = Words::new(dtype);
        let (mut rows, mut columns) = (0, 0);
        let line_end = if text.contains('\n') { '\n' } else { '\r' };
        for (number, line) in (1_usize..).zip(text.split(line_end)).skip(skipped_lines) {
            let line = without_comment(line);
            if line.split(separator).all(|field| field.trim().is_empty()) {
                continue;
            }
            let before = words.bits.len();
            match separator {
                "" | " " => line.split_whitespace().try_for_each(|field| words.push(field)),
                _ => line
                    .trim_end_matches([' ', '\r'])
                    .split_terminator(separator)
                    .try_for_each(|field| words.push(field)),
            }
            .map_err(|error| error.within(format_args!("line {number}, column {}", words.bits.len() - before + 1)))?;
            let found = words.bits.len() - before;
            ensure!(rows == 0 || found == columns, "line {number} has {found} values, and those before it {columns}");
            (rows, columns) = (rows + 1, found);
        }
        Ok(Self { layout: Layout::dense(&[rows, columns], Order::RowMajor)?, words })
    }

    /// Reads what `Nd4j.writeTxt` wrote. Also returns the order that the array had.
    pub fn written_by_nd4j(bytes: &[u8], dtype: DType) -> Result<(Self, Order)> {
        let text = decode(bytes)?;
        let after = |key| text.split_once(key).map(|parts| parts.1.trim_start());
        let (Some(order), Some(shape), Some(data)) = (after("\"ordering\":"), after("\"shape\":"), after("\"data\":"))
        else {
            return Err(invalid!("it lacks the ordering, shape and data that Nd4j.writeTxt writes"));
        };
        let order = if order.starts_with("\"f\"") { Order::ColumnMajor } else { Order::RowMajor };
        let shape: Dims = fields(shape.split_once(']').map_or(shape, |parts| parts.0))
            .map(|side| side.parse().map_err(|_| invalid!("'{}' is not the length of an axis", excerpt(side))))
            .collect::<Result<_>>()?;
        let layout = Layout::dense(&shape, Order::RowMajor)?;
        let data = data.trim_end().strip_suffix('}').ok_or_else(|| invalid!("it is truncated"))?;
        let mut words = Words::new(dtype);
        fields(data).try_for_each(|field| words.push(field))?;
        let found = words.bits.len();
        ensure!(found == layout.len(), "it has {found} values, and shape {shape:?} needs {}", layout.len());
        Ok((Self { layout, words }, order))
    }

    pub fn view(&mut self) -> View<'_> {
        let wide = if self.words.dtype.is_float() { DType::F64 } else { DType::I64 };
        let wide = if self.words.dtype == DType::U64 { DType::U64 } else { wide };
        // SAFETY: there is a word of eight bytes for each element of the dense layout.
        unsafe { View::from_raw(self.words.bits.as_mut_ptr().cast(), wide, &self.layout) }
    }
}

/// What a spreadsheet writes for a cell without a value. Taken for a comment, it would silently drop a row.
const CELL_ERRORS: [&str; 10] =
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"];

fn without_comment(line: &str) -> &str {
    let start = line.find('#').filter(|&at| !CELL_ERRORS.iter().any(|error| line[at..].starts_with(error)));
    &line[..start.unwrap_or(line.len())]
}

fn fields(nested: &str) -> impl Iterator<Item = &str> {
    nested.split(|c: char| c.is_whitespace() || "[],".contains(c)).filter(|field| !field.is_empty())
}

/// Bytes that are not UTF-8 do no harm in a heading or a comment, and elsewhere show in the error.
fn decode(bytes: &[u8]) -> Result<std::borrow::Cow<'_, str>> {
    ensure!(!matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]), "it is in UTF-16: save it as UTF-8");
    Ok(String::from_utf8_lossy(bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes)))
}

/// The bits of doubles or of 64-bit integers.
struct Words {
    dtype: DType,
    bits: Vec<u64>,
}

impl Words {
    fn new(dtype: DType) -> Self {
        Self { dtype, bits: Vec::new() }
    }

    fn push(&mut self, field: &str) -> Result<()> {
        let field = field.trim().trim_matches('"');
        let bits = if self.dtype.is_float() { real(field).map(f64::to_bits) } else { self.whole(field) };
        self.bits.push(bits.ok_or_else(|| self.refusal(field))?);
        Ok(())
    }

    fn refusal(&self, field: &str) -> Error {
        if field.is_empty() {
            return invalid!("the cell is empty");
        }
        let advice = match field.chars().find(|c| ";,\t|".contains(*c)) {
            Some(other) => format!(": is the separator {other:?}?"),
            None if self.bits.is_empty() => ": if this line is a heading, skip it too".into(),
            None => String::new(),
        };
        invalid!("'{}' is not a value of type {}{advice}", excerpt(field), self.dtype)
    }

    fn whole(&self, field: &str) -> Option<u64> {
        let value = field.parse().ok().or_else(|| truth(field).map(i128::from)).or_else(|| whole_decimal(field))?;
        let bits = 8 * self.dtype.width();
        let range = match self.dtype {
            DType::Bool => 0..2,
            DType::U8 | DType::U16 | DType::U32 | DType::U64 => 0..1 << bits,
            _ => -(1 << (bits - 1))..1 << (bits - 1),
        };
        range.contains(&value).then_some(value as u64)
    }
}

fn truth(field: &str) -> Option<bool> {
    let is_true = field.eq_ignore_ascii_case("true");
    (is_true || field.eq_ignore_ascii_case("false")).then_some(is_true)
}

fn real(field: &str) -> Option<f64> {
    field.parse().ok().or_else(|| match field {
        // As Java's DecimalFormat writes them.
        "∞" => Some(f64::INFINITY),
        "-∞" => Some(f64::NEG_INFINITY),
        _ => truth(field).map(f64::from),
    })
}

/// Reads a whole number such as `1.50e+01`, which is how `savetxt` writes integers, without passing through a double.
fn whole_decimal(field: &str) -> Option<i128> {
    let (digits, exponent) = field.split_once(['e', 'E']).unwrap_or((field, "0"));
    let (integer, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let fraction = fraction.trim_end_matches('0');
    if !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let digits: i128 = format!("{integer}{fraction}").parse().ok()?;
    let shift = exponent.parse::<i32>().ok()?.checked_sub(fraction.len().try_into().ok()?)?;
    let scale = 10_i128.checked_pow(shift.unsigned_abs())?;
    if shift >= 0 { digits.checked_mul(scale) } else { (digits % scale == 0).then_some(digits / scale) }
}
