use std::io::Read;

use nd4rs_core::{DType, Dims, Layout, Order, Result, ensure, invalid};

use super::dictionary::Dictionary;
use crate::{excerpt, io_error};

const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy pads a header so that the elements start at a multiple of this.
const ALIGNMENT: usize = 64;

/// Far more than any array that is not structured needs.
const LONGEST_DICTIONARY: usize = 1 << 20;

const NATIVE_ORDER: char = if cfg!(target_endian = "little") { '<' } else { '>' };

const NUMBERS: [(&str, DType); 12] = [
    ("b1", DType::Bool),
    ("i1", DType::I8),
    ("i2", DType::I16),
    ("i4", DType::I32),
    ("i8", DType::I64),
    ("u1", DType::U8),
    ("u2", DType::U16),
    ("u4", DType::U32),
    ("u8", DType::U64),
    ("f2", DType::F16),
    ("f4", DType::F32),
    ("f8", DType::F64),
];

/// What each element is. Strings are padded with zeros to one length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    Number(DType),
    /// NumPy's `S`, with this many bytes.
    Bytes(u32),
    /// NumPy's `U`, with this many UTF-32 characters.
    Unicode(u32),
}

impl Item {
    pub fn width(self) -> usize {
        match self {
            Self::Number(dtype) => dtype.width(),
            Self::Bytes(count) => count as usize,
            Self::Unicode(count) => count as usize * size_of::<char>(),
        }
    }

    /// The run of bytes that a byte order applies to.
    pub(super) fn word(self) -> usize {
        match self {
            Self::Number(dtype) => dtype.width(),
            Self::Bytes(_) => 1,
            Self::Unicode(_) => size_of::<char>(),
        }
    }

    fn parse(code: &str) -> Result<Self, &'static str> {
        if let Some(&(_, dtype)) = NUMBERS.iter().find(|row| row.0 == code) {
            return Ok(Self::Number(dtype));
        }
        let (kind, count) = code.split_at_checked(1).unwrap_or_default();
        match (kind, count.parse()) {
            ("S", Ok(count @ 1..)) => Ok(Self::Bytes(count)),
            ("U", Ok(count @ 1..)) => Ok(Self::Unicode(count)),
            ("c", _) => Err("complex numbers"),
            ("f", Ok(12 | 16)) => Err("long doubles"),
            ("O", _) => Err("pickled Python objects"),
            ("M" | "m", _) => Err("dates or durations"),
            ("V", _) => Err("raw bytes"),
            _ => Err("an unknown type"),
        }
    }

    fn descr(self) -> Result<String> {
        let order = if self.word() == 1 { '|' } else { NATIVE_ORDER };
        Ok(match self {
            Self::Bytes(count) => format!("{order}S{count}"),
            Self::Unicode(count) => format!("{order}U{count}"),
            Self::Number(dtype) => match NUMBERS.iter().find(|row| row.1 == dtype) {
                Some((code, _)) => format!("{order}{code}"),
                None => {
                    return Err(invalid!("NumPy has no {dtype}: cast the array to FLOAT first"));
                }
            },
        })
    }
}

/// What a file says of its array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    pub item: Item,
    pub shape: Dims,
    pub order: Order,
}

impl Header {
    /// The bytes of all the elements.
    pub fn byte_len(&self) -> Result<usize> {
        let count = Layout::dense(&self.shape, self.order)?.len();
        count
            .checked_mul(self.item.width())
            .ok_or_else(|| invalid!("shape {:?} has too many elements", self.shape))
    }

    /// Also returns the header's own length, and whether the elements' bytes are in the foreign
    /// order.
    pub(super) fn read(source: &mut impl Read) -> Result<(Self, u64, bool)> {
        let start = read_up_to(source, MAGIC.len() + 2)?;
        ensure!(!start.is_empty(), "it is empty");
        ensure!(
            !start.starts_with(b"PK"),
            "it is a zip archive, such as an npz file, and not an npy file"
        );
        ensure!(
            start.iter().zip(MAGIC).all(|(a, b)| a == b),
            "it does not start as an npy file does"
        );
        let length_bytes = match start.get(MAGIC.len()..) {
            Some([1, 0]) => 2,
            Some([2 | 3, 0]) => 4,
            Some([major, minor]) => {
                return Err(invalid!("its version is {major}.{minor}, and not 1.0, 2.0 or 3.0"));
            }
            _ => return Err(invalid!("it is truncated within its header")),
        };
        let mut length = [0; 4];
        source.read_exact(&mut length[..length_bytes]).map_err(io_error)?;
        let length = u32::from_le_bytes(length) as usize;
        ensure!(length <= LONGEST_DICTIONARY, "its header claims to be {length} bytes long");
        let text = read_up_to(source, length)?;
        ensure!(text.len() == length, "it is truncated within its header");

        // Versions differ in their encoding only outside ASCII, which only the names of fields
        // leave.
        let text = String::from_utf8_lossy(&text);
        let Dictionary { descr, fortran_order, shape } = Dictionary::parse(&text)?;
        let item = Item::parse(descr.strip_prefix(['<', '>', '|', '=']).unwrap_or(descr)).map_err(
            |what| invalid!("its dtype is '{}' ({what}), which ND4J does not have", excerpt(descr)),
        )?;
        let is_foreign = descr.starts_with(['<', '>']) && !descr.starts_with(NATIVE_ORDER);
        let order = if fortran_order { Order::ColumnMajor } else { Order::RowMajor };
        Ok((Self { item, shape, order }, (start.len() + length_bytes + length) as u64, is_foreign))
    }

    /// In version 1.0, with the spelling that NumPy uses, because other readers match that to the
    /// letter.
    pub(super) fn to_bytes(&self) -> Result<Vec<u8>> {
        let sides: Vec<String> = self.shape.iter().map(usize::to_string).collect();
        let dictionary = format!(
            "{{'descr': '{}', 'fortran_order': {}, 'shape': ({}{}), }}",
            self.item.descr()?,
            if self.order == Order::ColumnMajor { "True" } else { "False" },
            sides.join(", "),
            if sides.len() == 1 { "," } else { "" },
        );
        // Refuses a rank that could not be read back.
        Dictionary::parse(&dictionary)?;
        let start = MAGIC.len() + 4;
        let length = (start + dictionary.len() + 1).next_multiple_of(ALIGNMENT) - start;
        let padded = format!("{dictionary:<0$}\n", length - 1);
        Ok([MAGIC, &[1, 0], &(length as u16).to_le_bytes(), padded.as_bytes()].concat())
    }
}

fn read_up_to(source: &mut impl Read, most: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(most as u64).read_to_end(&mut bytes).map_err(io_error)?;
    Ok(bytes)
}
