//! The files of `Nd4j.writeTxt`, which look like JSON but may hold NaN and ∞.

use std::io::Read;

use nd4rs_core::shape_cache::check_rank;
use nd4rs_core::{DType, Dims, Layout, Order, Result, ensure, invalid};

use super::{Table, cells};
use crate::bytes::{Bytes, Spool};
use crate::excerpt;
use crate::text::Lines;

const PUNCTUATION: &[u8] = b" ,[]\n\r\t:{";

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Start,
    Ordering,
    Shape,
    Data,
    End,
}

impl Table {
    /// Reads what `Nd4j.writeTxt` wrote. Also returns the order that the array had.
    pub fn written_by_nd4j(source: impl Read, dtype: DType) -> Result<(Self, Order)> {
        let mut text = Lines::new(source)?;
        let mut part = Part::Start;
        let mut order = Order::RowMajor;
        let mut shape = Dims::new();
        let mut values = Spool::default();
        while let Some(word) = text.next_piece(PUNCTUATION)? {
            match (part, word) {
                (_, "") => {}
                (Part::Start, "\"ordering\"") => part = Part::Ordering,
                (Part::Ordering, "\"f\"") => order = Order::ColumnMajor,
                (Part::Ordering, "\"shape\"") => part = Part::Shape,
                (Part::Start | Part::Ordering, _) => {}
                (Part::Shape, "\"data\"") => part = Part::Data,
                (Part::Shape, side) => {
                    shape.push(side.parse().map_err(|_| {
                        invalid!("'{}' is not the length of an axis", excerpt(side))
                    })?);
                    check_rank(shape.len())?;
                }
                (Part::Data, "}") => part = Part::End,
                (Part::Data, value) => {
                    // A UINT64 is written as the LONG that has its bits.
                    let written_as = if dtype == DType::U64 && value.starts_with('-') {
                        DType::I64
                    } else {
                        dtype
                    };
                    if !cells::push(&mut values, value.trim_matches('"'), written_as)? {
                        return Err(cells::refusal(
                            value,
                            dtype,
                            "read the file in the type that its array had",
                        ));
                    }
                }
                (Part::End, more) => return Err(invalid!("'{}' follows its array", excerpt(more))),
            }
        }
        ensure!(part != Part::Data, "it is truncated");
        ensure!(
            part == Part::End,
            "it lacks the ordering, shape and data that Nd4j.writeTxt writes"
        );
        // `Nd4j.empty()` has neither sides nor values.
        if shape.is_empty() && values.len() == 0 {
            shape.push(0);
        }
        let layout = Layout::dense(&shape, Order::RowMajor)?;
        let found = values.len() / dtype.width();
        ensure!(
            found == layout.len(),
            "it has {found} values, and shape {shape:?} needs {}",
            layout.len()
        );
        let mut elements = Bytes::new(values.len())?;
        values.copy_to(&mut elements);
        Ok((Self { dtype, layout, elements }, order))
    }
}
