//! Any bytes are refused, or are a table with no more rows or columns than bytes.
//! The first byte chooses how they are read.

#![no_main]

use nd4rs_core::DType;
use nd4rs_formats::table::Table;

const START: &[u8] = b"{\"ordering\": \"c\", \"shape\": [";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, text)) = bytes.split_first() else { return };
    let dtype = DType::ALL[usize::from(choice >> 2) % DType::ALL.len()];
    let table = match choice & 3 {
        0 => Table::delimited(text, dtype, " ", 0),
        1 => Table::delimited(text, dtype, ",", 1),
        2 => Table::read(text, dtype),
        _ => Table::written_by_nd4j(&[START, text].concat()[..], dtype).map(|read| read.0),
    };
    if let Ok(mut table) = table {
        let view = table.view();
        assert!(view.is_empty() || view.shape().iter().all(|&side| side <= text.len()));
    }
});
