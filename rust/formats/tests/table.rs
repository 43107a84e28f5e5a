//! Numbers as text.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use nd4rs_core::{DType, Element, Order, Result};
use nd4rs_formats::table::Table;
use nd4rs_formats::text::open_text;

fn contents<T: Element>(mut table: Table) -> (Vec<usize>, Vec<T>) {
    let view = table.view();
    // SAFETY: a table is dense, and `typed` checks the type.
    (
        view.shape().to_vec(),
        unsafe { std::slice::from_raw_parts(view.typed(), view.len()) }.to_vec(),
    )
}

/// The rows as "1 2; 3 4", which also compares NaN, or else the error.
fn shown(table: Result<Table>) -> String {
    let (shape, values) = match table {
        Ok(table) => contents::<f64>(table),
        Err(error) => return error.to_string(),
    };
    let row = |row: &[f64]| row.iter().map(f64::to_string).collect::<Vec<_>>().join(" ");
    values.chunks(shape[1].max(1)).map(row).collect::<Vec<_>>().join("; ")
}

fn found(text: impl AsRef<[u8]>) -> String {
    shown(Table::read(text.as_ref(), DType::F64))
}

fn told(text: impl AsRef<[u8]>, separator: &str, skipped: u64) -> String {
    shown(Table::delimited(text.as_ref(), DType::F64, separator, skipped))
}

#[track_caller]
fn assert_says(message: String, cause: &str) {
    assert!(message.contains(cause), "{message} lacks {cause}");
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    for (text, separator, skipped) in [
        (&b"0.1 2\n-3 4"[..], " ", 0),
        (b"# a b\n  0.1 \t 2.0e+00 # first\n\n-3  +4\n\n", " ", 0),
        (b"########\n#STEP 1 OF 2\n#note 5\n0.1 2#a\n-3 4 #b", " ", 0),
        (b"\xEF\xBB\xBF0.1,2\r\n-3, 4\r\n", ",", 0),
        (b"gr\xF6\xDFe;b\r\"0.1\";\"2\"\r-3;4\r", ";", 1),
        (b"0.1,2,\r\n-3,4,\r\n,,\r\n, ,", ",", 0),
        (b"a,b\n0.1,2,\n-3,4\n", ",", 1),
        (b"0.1\t2\n-3\t4\n", "\t", 0),
        (b"a|b\n0.1 | 2\n-3 | 4\n", "|", 1),
        (b"#X,Y\n#NOTE\n#see,also\n#\n0.1,2 # a,\"b\n#5,6\n# 7,8\n-3,4", ",", 0),
        (b"\"a #1\", \"b, c\"\n\"0.1\", \"2\"\n \"-3\" , \"4\" \n", ",", 1),
        (b"\"a\n2020,1\",b\n0.1,2\n-3,4", ",", 1),
        (b"\"a\n2020,1\",b\n0.1,2\n-3,4", ",", 2),
        (b"size 5\",b\n0.1,2\n-3,4", ",", 1),
        (b"Sales report,\n,\na,b\n0.1,2\n-3,4", ",", 3),
        (b"Exported,2020\nSales; all\n\na,b\n0.1,2\n-3,4", ",", 4),
        (b"Results of 2020\nfirst value  second value\n0.1 2\n-3 4", " ", 2),
        (b"sep=;\na;b\n0,1;2\n-3;4,0", ";", 2),
        (b"0,1 2\n-3 4", " ", 0),
        (b"a,b\n\"0,1\",2\n\xE2\x88\x923,4", ",", 1),
        (b"\xFF\xFE0\0.\x001\0\t\x002\0\n\0-\x003\0\t\x004\0", "\t", 0),
    ] {
        let context = String::from_utf8_lossy(text);
        assert_eq!(told(text, separator, skipped), "0.1 2; -3 4", "{context}");
        assert_eq!(found(text), "0.1 2; -3 4", "{context}");
    }
    for separator in ["::", ", ", "§"] {
        assert_eq!(
            told(format!("1{separator}\"2\"\n3{separator}4{separator}"), separator, 0),
            "1 2; 3 4"
        );
    }
    assert_eq!(found("Body weights\nkg\r\r\n1\r\r\n2\r\r\n\n"), "1; 2");
    assert_eq!(found("sep=;\nkg\n1,5"), "1.5");
    assert_eq!(found("0,1,2\n3,4,5"), "0 1 2; 3 4 5");
    assert_eq!(told("a,b\n", ",", 1), "");
}

#[test]
fn a_files_plain_numbers_settle_its_doubtful_ones() {
    for (rows, separator, expected) in [
        ("1,\"1,234.5\"\n2,\"6,000.25\"", ",", "1 1234.5; 2 6000.25"),
        ("\"1,234\",1\n2.5,2", ",", "1234 1; 2.5 2"),
        ("\"1,5\",1\n\"2,25\",2", ",", "1.5 1; 2.25 2"),
        ("1,234;1.234\n0,125;1.234.567,5", ";", "1.234 1234; 0.125 1234567.5"),
        ("1 234,5;1\u{A0}234\n1,5e3;1'234", ";", "1234.5 1234; 1500 1234"),
        ("1.234;5.678\n1;0.125", ";", "1.234 5.678; 1 0.125"),
        ("1\t1.200\n2\t5.678", "\t", "1 1.2; 2 5.678"),
        ("1,1.200\n2,800", ",", "1 1.2; 2 800"),
    ] {
        let text = format!("a{separator}b\n{rows}");
        assert_eq!((found(&text), told(&text, separator, 1)), (expected.into(), expected.into()));
    }
    assert_says(found("a;b\n1,234;5"), "line 2, column 1: '1,234' may have a decimal comma");
    for text in ["1;1.200\n2;5.678".into(), "1\t1.200\n2\t800".into(), "1\n".repeat(3000) + "1.200"]
    {
        assert_says(found(text), "'1.200' may have a decimal point or a point between thousands");
    }
    assert_eq!(told("1;1.200", ";", 0), "1 1.2");
    assert_says(
        found("a;b\n1.5;2,5"),
        "'2,5' is written for a decimal comma, but line 2 for a decimal point",
    );
    assert_says(
        found("1.234|1\n".repeat(3000) + "2,5|1"),
        "line 3001, column 1: '2,5' is written for a decimal comma",
    );
    assert_says(found("1 234\t5\n2 345\t6"), "line 1, column 1: '1 234' is not a value");
}

#[test]
fn a_cell_without_a_value_is_nan() {
    for (rows, expected) in [
        ("1,\n,4", "1 NaN; NaN 4"),
        ("1,\n3,", "1 NaN; 3 NaN"),
        (",\n1,2\n,\n3,4\n,", "NaN NaN; 1 2; NaN NaN; 3 4"),
        ("NA,n/a\n#N/A,2\n#NV,#N/D\n#NA,\n3,null", "NaN NaN; NaN 2; NaN NaN; NaN NaN; 3 NaN"),
        ("1,1.#INF\n-1.#INF00,-1.#IND", "1 inf; -inf NaN"),
    ] {
        let text = format!("a,b\n{rows}");
        assert_eq!((found(&text), told(&text, ",", 1)), (expected.into(), expected.into()));
    }
    assert_eq!(found("1,2,\n3,4,5"), "1 2 NaN; 3 4 5");
    assert_eq!(found("a\n1\n\"\"\n#N/A\n2\n\"\"\n"), "1; NaN; NaN; 2; NaN");
    assert_eq!(found("#N/A 1\n2 #N/A\n3 1.#INF"), "NaN 1; 2 NaN; 3 inf");
    assert_eq!(found("1\t\t3\n\t5\t"), "1 NaN 3; NaN 5 NaN");
}

#[test]
fn no_spoilt_row_is_taken_for_a_comment_or_a_heading() {
    let cells = [
        "#WERT!",
        "#DIV/0!",
        "#¡VALOR!",
        "#ДЕЛ/0!",
        "#NOM?",
        "#SAKNAS",
        "########",
        "1.#J",
        "x",
        "$5",
        "5%",
        "-",
    ];
    for (cell, separator) in
        cells.into_iter().flat_map(|cell| [",", ";", "\t", " "].map(|separator| (cell, separator)))
    {
        for (text, place) in [
            ("a,b\n@,2\n3,4", "line 2, column 1"),
            ("a,b\n1,2\n@,4\n5,6", "line 3, column 1"),
            ("a,b\n1,@\n3,4", "line 2, column 2"),
            ("a\n@\n3", "line 2, column 1"),
        ] {
            let text = text.replace(',', separator).replace('@', cell);
            assert_says(found(&text), &format!("{place}: '{cell}' is not a value"));
            assert_says(told(&text, separator, 1), &format!("{place}: '{cell}' is not a value"));
        }
    }
    for text in ["x,2\n3,4", "$1,$2\n3,4", "#Error,2\n3,4", "5 kg\n3", "x 2\n3 4"] {
        assert_says(found(text), "line 1, column 1");
    }
}

#[test]
fn doubt_about_the_layout_is_an_error() {
    for (text, cause) in [
        ("price\n1,5\n2,25", "line 2: under a heading of one column, '1,5' may be 2 numbers"),
        (
            "a,b\n1,234.5,2\n3,456.5,4",
            "line 2, '1,234.5,2', has 3 cells, but the heading on line 1 has 2",
        ),
        ("a,b,c\n1,2\n3,4", "has 2 cells, but the heading on line 1 has 3"),
        ("0,1\n0.5,1.0", "line 1, '0,1', may be a row, or a heading"),
        (",0,1\n0,5,6", "line 1, ',0,1', may be a row, or a heading"),
        ("2019,2020\n5,6", "line 1, '2019,2020', may be a row, or a heading"),
        (
            "id,2019\n5,6",
            "line 1, column 1: 'id' is not a value of type DOUBLE: correct it, or remove a column \
             of text. If",
        ),
        ("a,b\nkg,m\n1,2", "line 2, column 1: 'kg'"),
        ("a,b,kind\n1,2,setosa\n3,4,setosa", "line 2, column 3: 'setosa'"),
        ("a,b\n1,2\nTotal,2", "line 3, column 1: 'Total'"),
        ("a\n1\n\n2", "line 3 is blank"),
        ("\"a,b\n1,2\n3,4", "line 1: a quote opens"),
        ("1.5,2\n3,\"4\n5.5,6", "line 2: a quote opens"),
        ("a,b\n", "line 1, 'a,b', is not a row of numbers, and none follows"),
        ("# nothing\n", "it has no rows"),
    ] {
        assert_says(found(text), cause);
    }
    assert_eq!(told("price\n1,5\n2,25", ";", 1), "1.5; 2.25");
    assert_eq!(told("1\n\n2", " ", 0), "1; 2");
}

#[test]
fn integers_keep_every_digit() {
    let text = &b"9007199254740993 -9.223372036854775807e+18 1.500e+01 1200e-2 0.000e+00 True \
        9,007,199,254,740,993"[..];
    let expected = [9007199254740993, -i64::MAX, 15, 12, 0, 1, 9007199254740993];
    assert_eq!(contents::<i64>(Table::read(text, DType::I64).unwrap()).1, expected);
    assert_eq!(
        contents::<u64>(Table::read(&b"18446744073709551615"[..], DType::U64).unwrap()).1,
        [u64::MAX]
    );
    assert_eq!(
        contents::<i8>(Table::read(&b"1,-2,\n3,4,"[..], DType::I8).unwrap()).1,
        [1, -2, 3, 4]
    );
}

#[test]
fn a_refusal_names_the_place_and_the_cause() {
    for (text, dtype, cause) in [
        (&b"1,2\n3"[..], DType::F32, "line 2 has 1 values, and line 1 has 2"),
        (b"1,2\r3,4,5", DType::F32, "line 1 has 2 values, and line 2 has 3"),
        (b"1,2\n\n3,,", DType::I32, "line 3, column 2: the cell is empty"),
        (b"1,\n3,4", DType::I32, "line 1, column 2: the cell is empty"),
        (b"1,2\n,\n3,4", DType::I32, "line 2, column 1: the cell is empty"),
        (b"1,2\n#N/A,4", DType::I32, "line 2, column 1: '#N/A'"),
        (b"1;2", DType::F32, "is the separator ';'?"),
        (b"100 200", DType::F32, "is the separator ' '?"),
        (b"height,width", DType::F32, "If this line is a heading"),
        (b"1.5", DType::I32, "'1.5' is not a value of type INT"),
        (b"256", DType::U8, "'256'"),
        (b"-1", DType::U64, "'-1'"),
        (b"1e39", DType::F32, "'1e39' is too large for FLOAT"),
        (b"70000", DType::F16, "'70000' is too large for HALF"),
        (b"PK\x03\x04", DType::F32, "save a workbook as CSV"),
    ] {
        assert_says(Table::delimited(text, dtype, ",", 0).err().unwrap().to_string(), cause);
    }
}

/// Longer than the survey, the window on the text and a block of values.
#[test]
fn a_long_table_comes_whole_through_gzip_unless_it_is_cut_short() {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    let rows: String = (0..12_000).map(|row| format!("{row},{}.5,\r\n", -row)).collect();
    encoder.write_all(format!("a,b,\r\n{rows}").as_bytes()).unwrap();
    let packed = encoder.finish().unwrap();
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("table.CSV.GZ");
    let read = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        Table::read(open_text(&path)?, DType::F64)
    };
    let expected = (0..12_000)
        .flat_map(|row| [f64::from(row), if row == 0 { 0.5 } else { -f64::from(row) - 0.5 }]);
    assert_eq!(contents::<f64>(read(&packed).unwrap()), (vec![12_000, 2], expected.collect()));
    for end in [20, packed.len() / 2, packed.len() - 1] {
        assert_says(shown(read(&packed[..end])), "truncated");
    }
    assert_says(found(&packed), "its name ends in .gz");
}

#[test]
fn a_line_end_may_arrive_in_pieces() {
    let text = b"a\r\n1\r\r\n2\r\nx";
    for cut in 0..text.len() {
        assert_says(
            shown(Table::read(text[..cut].chain(&text[cut..]), DType::F64)),
            "line 4, column 1: 'x'",
        );
    }
}

#[test]
fn nd4js_text_is_read_only_if_it_is_whole() {
    let text = "{\n\"filefrom\": \"dl4j\",\n\"ordering\": \"f\",\n\
                \"shape\":\t[2, 1],\n\"data\":\n[[1.0E-1],\n [-∞]]\n}";
    let (table, order) = Table::written_by_nd4j(text.as_bytes(), DType::F64).unwrap();
    assert_eq!(
        (contents(table), order),
        ((vec![2, 1], vec![0.1, f64::NEG_INFINITY]), Order::ColumnMajor)
    );
    let read = |text: String, dtype| Table::written_by_nd4j(text.as_bytes(), dtype).unwrap().0;
    assert_eq!(
        contents::<u64>(read(text.replace("1.0E-1", "1").replace('∞', "1"), DType::U64)).1,
        [1, u64::MAX]
    );
    let empty = text.replace("2, 1", "").replace("[1.0E-1],\n [-∞]", "");
    assert_eq!(contents::<f32>(read(empty, DType::F32)).0, [0]);
    assert!(
        (0..text.len())
            .all(|end| Table::written_by_nd4j(&text.as_bytes()[..end], DType::F64).is_err())
    );
    assert!(
        Table::written_by_nd4j(text.replace("[2, 1]", "[3, 1]").as_bytes(), DType::F64).is_err()
    );
}
