//! Numbers as text.

use nd4rs_core::{DType, Element, Order};
use nd4rs_formats::table::Table;

fn contents<T: Element>(mut table: Table) -> (Vec<usize>, Vec<T>) {
    let view = table.view();
    // SAFETY: a table is dense, and `typed` checks the type.
    (view.shape().to_vec(), unsafe { std::slice::from_raw_parts(view.typed(), view.len()) }.to_vec())
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    for (text, separator, skipped) in [
        (&b"0.1 2\n-3 4"[..], " ", 0),
        (b"# a b\n  0.1 \t 2.0e+00 # first\n\n-3  +4\n\n", " ", 0),
        (b"\xEF\xBB\xBF0.1,2\r\n-3, 4\r\n", ",", 0),
        (b"gr\xF6\xDFe;b\r\"0.1\";\"2\"\r-3;4\r", ";", 1),
        (b"0.1,2,\r\n,,\r\n-3,4,\r\n, ,", ",", 0),
        (b"0.1\t2\n-3\t4\n", "\t", 0),
    ] {
        let table = Table::delimited(text, DType::F64, separator, skipped).unwrap();
        assert_eq!(contents(table), (vec![2, 2], vec![0.1, 2.0, -3.0, 4.0]));
    }
}

#[test]
fn integers_keep_every_digit() {
    let text = b"9007199254740993 -9.223372036854775807e+18 1.500e+01 1200e-2 0.000e+00 True";
    let table = Table::delimited(text, DType::I64, " ", 0).unwrap();
    assert_eq!(contents::<i64>(table).1, [9007199254740993, -i64::MAX, 15, 12, 0, 1]);
    assert_eq!(contents::<u64>(Table::delimited(b"18446744073709551615", DType::U64, " ", 0).unwrap()).1, [u64::MAX]);
}

#[test]
fn a_refusal_names_the_place_and_the_cause() {
    for (text, dtype, cause) in [
        (&b"1,2\n3"[..], DType::F32, "line 2 has 1 values"),
        (b"1,2\n\n3,,", DType::F32, "line 3, column 2: the cell is empty"),
        (b"1,2\n#N/A,4", DType::F32, "line 2, column 1: '#N/A'"),
        (b"1;2", DType::F32, "is the separator ';'?"),
        (b"height,width", DType::F32, "'height' is not a value of type FLOAT: if this line is a heading"),
        (b"1.5", DType::I32, "'1.5' is not a value of type INT"),
        (b"256", DType::U8, "'256'"),
        (b"-1", DType::U64, "'-1'"),
        (b"\xFF\xFE1\0", DType::F32, "UTF-16"),
    ] {
        let message = Table::delimited(text, dtype, ",", 0).err().unwrap().to_string();
        assert!(message.contains(cause), "{message} lacks {cause}");
    }
}

#[test]
fn nd4js_text_is_read_only_if_it_is_whole() {
    let text =
        "{\n\"filefrom\": \"dl4j\",\n\"ordering\": \"f\",\n\"shape\":\t[2, 1],\n\"data\":\n[[1.0E-1],\n [-∞]]\n}";
    let (table, order) = Table::written_by_nd4j(text.as_bytes(), DType::F64).unwrap();
    assert_eq!((contents(table), order), ((vec![2, 1], vec![0.1, f64::NEG_INFINITY]), Order::ColumnMajor));
    assert!((0..text.len()).all(|end| Table::written_by_nd4j(&text.as_bytes()[..end], DType::F64).is_err()));
    assert!(Table::written_by_nd4j(text.replace("[2, 1]", "[3, 1]").as_bytes(), DType::F64).is_err());
}
