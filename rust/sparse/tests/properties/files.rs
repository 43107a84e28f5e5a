//! The fixtures are SciPy's and scikit-learn's own files; `fixtures/make.py` writes them.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use fastrand::Rng;
use nd4rs_core::{DType, Result};
use nd4rs_formats::{npy, npz};
use nd4rs_sparse::files::ValueType::{self, Named};
use nd4rs_sparse::files::{libsvm, matrix_market, open_text, scipy};
use nd4rs_sparse::{Entries, Format};

use crate::model::{Dense, any_shape, assert_refused, for_each_seed, host, listed, tensor};

const FLOAT: ValueType = ValueType::Default(DType::F32);
const DEFAULTS: libsvm::Options =
    libsvm::Options { value_type: FLOAT, columns: None, is_zero_based: None };
const BANNER: &str = "%%MatrixMarket matrix coordinate real general\n";

fn matrix() -> Dense {
    let rows = [
        [1.5, 0.0, 0.0, -2.0, 0.0, 0.0],
        [0.0; 6],
        [0.0, 3.0, 0.25, 0.0, 0.0, 1024.0],
        [0.0, 0.0, -7.0, 0.0, 0.0, 0.0],
    ];
    Dense::new(&[4, 6], rows.as_flattened())
}

fn pattern_of(dense: &Dense) -> Dense {
    dense.map(|element| f64::from(element != 0.0))
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

fn mtx(text: impl AsRef<[u8]>) -> Result<Entries> {
    matrix_market::read(&host(), text.as_ref(), FLOAT)
}

fn svm(text: impl AsRef<[u8]>) -> Result<(Dense, Dense)> {
    libsvm::read(&host(), text.as_ref(), DEFAULTS)
        .map(|(features, labels)| (Dense::of(&features), Dense::of(&labels)))
}

#[test]
fn every_kind_of_scipys_npz_loads() {
    let third_row = Dense::new(&[6], &matrix().elements[12..18]);
    for (name, expected) in [
        ("csr", matrix()),
        ("csc", matrix()),
        ("coo", matrix()),
        ("dia", matrix()),
        ("bsr", matrix()),
        ("float", matrix()),
        ("repeated", matrix()),
        ("integer", matrix().map(|element| element * 4.0)),
        ("bool", pattern_of(&matrix())),
        ("vector_coo", third_row.clone()),
        ("vector_csr", third_row),
        ("cube", Dense::new(&[2, 3, 4], &matrix().elements)),
        ("no_entries", matrix().map(|_| 0.0)),
    ] {
        let read = scipy::read_file(&host(), &fixture(&format!("{name}.npz"))).unwrap();
        assert_eq!((read.nnz(), Dense::of(&read)), (expected.non_zeros(), expected), "{name}");
        assert_eq!(read.dtype(), if name == "float" { DType::F32 } else { DType::F64 });
    }
    assert_eq!(
        listed(&scipy::read_file(&host(), &fixture("long.npz")).unwrap()),
        (vec![vec![1, 1 << 40]], vec![5.0])
    );
    assert_refused("save_npz did not write it", scipy::read_file(&host(), &fixture("dense.npz")));
    assert_refused("array 'data'", scipy::read_file(&host(), &fixture("complex.npz")));
    assert_refused("not a zip archive", scipy::read_file(&host(), &fixture("general.mtx")));
}

#[test]
fn an_npz_whose_arrays_disagree_is_refused() {
    let read_with =
        |data: [i64; 2], format: &str, shape: &[i64], indices: [i64; 2], pointers: &[i64]| {
            let mut archive = npz::Writer::new(Cursor::new(Vec::new()), false);
            archive.add("format", &npy::Array::byte_strings(&[], &[format])?)?;
            for (name, numbers) in
                [("shape", shape), ("data", &data), ("indices", &indices), ("indptr", pointers)]
            {
                archive.add(
                    name,
                    &npy::Array::numbers(tensor(numbers, DType::I64, &[numbers.len()]).view())?,
                )?;
            }
            scipy::read(&host(), Cursor::new(archive.finish()?.into_inner()))
        };
    let read = |format, shape: [i64; 2], indices, pointers: &[i64]| {
        read_with([1, 2], format, &shape, indices, pointers)
    };
    assert_refused(
        "round its integer 9007199254740993",
        read_with([1, (1 << 53) + 1], "csr", &[1, 2], [0, 1], &[0, 2]),
    );
    assert_refused("65 axes", read_with([1, 2], "coo", &[1; 65], [0, 1], &[]));
    assert_eq!(read("csr", [2, i64::MAX], [0, 1], &[0, 1, 2]).unwrap().nnz(), 2);
    assert_refused("pointers, and not 3", read("csr", [i64::MAX, 2], [0, 1], &[0, 1, 2]));
    assert_refused("out of order", read("csc", [2, 2], [0, 1], &[0, 3, 2]));
    assert_refused("index 2", read("csr", [2, 2], [0, 2], &[0, 1, 2]));
    assert_refused("negative", read("csr", [-2, 2], [0, 1], &[0, 1, 2]));
    assert_refused("no array 'row'", read("coo", [2, 2], [0, 1], &[]));
    assert_refused("holds no blocks", read("bsr", [2, 2], [0, 1], &[0, 1, 2]));
    assert_refused("no format 'lil'", read("lil", [2, 2], [0, 1], &[]));
}

#[test]
fn every_kind_of_scipys_matrix_market_loads() {
    let read =
        |name: &str| matrix_market::read(&host(), open_text(&fixture(name))?, Named(DType::F16));
    let symmetric = Dense::new(&[3, 3], &[1.0, 2.0, 0.0, 2.0, 0.0, -0.5, 0.0, -0.5, 3.0]);
    let skew = Dense::new(&[3, 3], &[0.0, -2.0, 0.0, 2.0, 0.0, 0.5, 0.0, -0.5, 0.0]);
    for (name, expected) in [
        ("general.mtx", matrix()),
        ("general.mtx.gz", matrix()),
        ("array.mtx", matrix()),
        ("integer.mtx", matrix().map(|element| element * 4.0)),
        ("pattern.mtx", pattern_of(&matrix())),
        ("symmetric_pattern.mtx", pattern_of(&symmetric)),
        ("symmetric.mtx", symmetric.clone()),
        ("symmetric_array.mtx", symmetric),
        ("skew-symmetric.mtx", skew.clone()),
        ("skew-symmetric_array.mtx", skew),
    ] {
        let read = read(name).unwrap();
        assert_eq!((read.nnz(), Dense::of(&read)), (expected.non_zeros(), expected), "{name}");
    }
    assert_refused("complex", read("complex.mtx"));
}

#[test]
fn scikit_learns_libsvm_loads() {
    for (name, is_zero_based) in [("one_based.svm", false), ("zero_based.svm", true)] {
        let options = libsvm::Options { is_zero_based: Some(is_zero_based), ..DEFAULTS };
        let (features, labels) =
            libsvm::read(&host(), open_text(&fixture(name)).unwrap(), options).unwrap();
        assert_eq!((Dense::of(&features), features.format()), (matrix(), Format::Csr));
        assert_eq!(Dense::of(&labels).elements, [1.0, -1.0, 0.0, 2.5]);
    }
    assert_eq!(svm(std::fs::read(fixture("zero_based.svm")).unwrap()).unwrap().0, matrix());
}

#[test]
fn libsvms_columns_are_never_shifted_summed_or_dropped() {
    let (zero, one) = ("# Column indices are zero-based\n", "# Column indices are one-based\n");
    assert_eq!(svm(format!("{zero}1 1:3")).unwrap().0.elements, [0.0, 3.0]);
    assert_eq!(svm(format!("{one}1 1:3")).unwrap().0.elements, [3.0]);
    for (comment, is_zero_based) in [(zero, false), (one, true)] {
        let options = libsvm::Options { is_zero_based: Some(is_zero_based), ..DEFAULTS };
        assert_refused(
            "line 1: it says 'Column",
            libsvm::read(&host(), format!("{comment}1 1:3").as_bytes(), options),
        );
    }
    assert_refused("line 2: it says 'Column", svm(format!("1 1:3\n{zero}1 1:3")));
    assert_refused("Pass zeroBased", svm("1 0:3"));
    assert_eq!(
        svm("1 2:4 1:3 #2:5\n#NOTE 1\n#1 1:1\n2 2:6").unwrap().0.elements,
        [3.0, 4.0, 0.0, 6.0]
    );
    for (second, cause) in [
        ("1 2:1 2:5", "line 2: index 2 comes twice"),
        ("1 3:1 2:1 3:5", "line 2: index 3 comes twice"),
        ("1 1:1.#INF 2:5", "line 2: '1.#INF' is not a number"),
        ("#N/A 1:5", "line 2: a line starts with a single label: '#N/A'"),
        ("1 1:2,5", "'2,5' is not a number: write it with a decimal point"),
    ] {
        assert_refused(cause, svm(format!("1 1:1\n{second}")));
    }
}

#[test]
fn an_integer_is_rounded_only_to_a_type_that_was_named() {
    let integers = BANNER.replace("real", "integer");
    let odd = format!("{integers}1 1 1\n1 1 16777217");
    assert_refused("line 3: FLOAT would round the integer 16777217", mtx(&odd));
    assert_refused(
        "round the integer -16777217",
        mtx(integers.replace("coordinate", "array") + "1 1\n-16777217"),
    );
    assert_refused(
        "round the integer 16777217",
        mtx(format!("{integers}1 1 2\n1 1 16777216\n1 1 1")),
    );
    assert_refused("round the integer 16777217", svm("16777217 1:1"));
    for (dtype, value) in [(DType::F64, 16_777_217.0), (DType::F32, 16_777_216.0)] {
        assert_eq!(
            listed(&matrix_market::read(&host(), odd.as_bytes(), Named(dtype)).unwrap()).1,
            [value]
        );
    }
    let even = mtx(format!("{integers}1 1 2\n1 1 16777216\n1 1 2")).unwrap();
    assert_eq!((even.dtype(), listed(&even).1), (DType::F32, vec![16_777_218.0]));
}

#[test]
fn a_symmetry_counts_no_entry_twice() {
    let symmetric = BANNER.replace("general", "symmetric");
    assert_refused("lists both triangles", mtx(format!("{symmetric}2 2 2\n2 1 5\n1 2 5")));
    let mixed = mtx(format!("{symmetric}3 3 2\n2 1 5\n2 3 6")).unwrap();
    assert_eq!(Dense::of(&mixed).elements, [0.0, 5.0, 0.0, 5.0, 0.0, 6.0, 0.0, 6.0, 0.0]);
    assert_refused(
        "line 3: '1 1 5' lies on the diagonal",
        mtx(BANNER.replace("general", "skew-symmetric") + "2 2 1\n1 1 5"),
    );
}

/// The same text as editors and other programs save it.
fn as_saved(text: &str, comment: char) -> Vec<Vec<u8>> {
    let marked = format!("\u{FEFF}{text}");
    let mut files = Vec::from(
        [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace('\n', " \t\n\n  "),
            text.replace(' ', "\t "),
            text.replace('\n', &format!("\n{comment} café\n")),
            text.trim_end().to_owned(),
            text.to_uppercase(),
            text.to_lowercase(),
            marked.clone(),
        ]
        .map(String::into_bytes),
    );
    files.push(marked.encode_utf16().flat_map(u16::to_le_bytes).collect());
    files.push([text.as_bytes(), &[comment as u8], b" Latin-1: caf\xE9"].concat());
    files
}

#[test]
fn text_loads_as_people_save_it() {
    let text = |name| std::fs::read_to_string(fixture(name)).unwrap();
    for file in as_saved(&text("general.mtx"), '%') {
        assert_eq!(Dense::of(&mtx(file).unwrap()), matrix());
    }
    for file in as_saved(&text("one_based.svm"), '#') {
        assert_eq!(svm(file).unwrap().0, matrix());
    }
    let spelled =
        mtx(format!("{BANNER}1 4 5\n1 1 +.5\n1 2 2.\n1 3 1.0D+02\n1 4 -Inf % a comment\n1 1 1e0"))
            .unwrap();
    assert_eq!(Dense::of(&spelled).elements, [1.5, 2.0, 100.0, f64::NEG_INFINITY]);
}

#[test]
fn a_malformed_line_is_reported_with_its_number() {
    for (rest, cause) in [
        ("2 2", "line 2: '2 2' should be the numbers of rows, columns and entries"),
        ("-2 2 1", "line 2: the number of rows must be"),
        ("2 99999999999999999999 1", "line 2: the number of columns must be"),
        ("%\r\n\r\n2 2 1\r\n1 1", "line 5: '1 1' should be a row, a column and a value"),
        ("2 2 1\n1,1,5", "line 3: '1,1,5' should be"),
        ("2 2 1\n1 1 5 6", "line 3: '1 1 5 6' should be"),
        ("2 2 1\n1 1 1,5", "line 3: '1,5' is not a number"),
        ("2 2 1\n1 1 50%", "line 3: '50%' is not a number"),
        ("2 2 1\n1 1 1e39", "line 3: '1e39' is too large for FLOAT"),
        ("2 2 1\n0 1 5", "line 3: row 0 and column 1 lie outside"),
        ("2 2 1\n1 3 5", "line 3: row 1 and column 3 lie outside"),
        ("2 2 1\n1 1 5\n2 2 6", "line 4: '2 2 6' follows the 1 entries"),
        ("2 2 2\n1 1 5", "promises 2 entries, and 1 follow"),
        ("% no more", "ends before the matrix's size"),
    ] {
        assert_refused(cause, mtx(format!("{BANNER}{rest}")));
    }
    assert_refused("it is empty", mtx("\n"));
    assert_refused("line 1: a banner such as", mtx("2 2 0"));
    assert_refused(
        "line 1: the banner has the unknown symmetry",
        mtx(BANNER.replace("general", "upper")),
    );
    assert_refused(
        "line 2: a matrix with a symmetry must be",
        mtx(BANNER.replace("general", "symmetric") + "2 3 0"),
    );
    assert_refused(
        "Unpack a compressed file",
        mtx(std::fs::read(fixture("general.mtx.gz")).unwrap()),
    );
    for (second, cause) in [
        ("1:5 2:6", "line 2: a line starts with a single label"),
        ("1,2 1:5", "line 2: a line starts with a single label"),
        ("1 5", "line 2: '5' should be index:value"),
        ("1 2:", "line 2: '' is not a number"),
        ("1 x:5", "line 2: a feature's index must be"),
    ] {
        assert_refused(cause, svm(format!("1 1:1\n{second}")));
    }
    assert_refused("it has no examples", svm("# only a comment\n"));
    let narrow = libsvm::Options { columns: Some(2), ..DEFAULTS };
    assert_refused(
        "line 1: index 3 lies outside the 2 columns",
        libsvm::read(&host(), &b"1 3:1"[..], narrow),
    );
}

/// No machine could allocate any of these sizes.
#[test]
fn a_size_that_a_file_claims_is_not_allocated() {
    let huge = i64::MAX;
    let read = mtx(format!("{BANNER}{huge} {huge} 2\n{huge} 1 5\n1 {huge} 6")).unwrap();
    assert_eq!(listed(&read), (vec![vec![0, huge - 1], vec![huge - 1, 0]], vec![6.0, 5.0]));
    assert_refused("truncated", mtx(format!("{BANNER}{huge} {huge} {huge}\n1 1 5")));
    assert_refused(
        "truncated",
        mtx(format!("{}{huge} {huge}\n5", BANNER.replace("coordinate", "array"))),
    );
    assert_eq!(
        libsvm::read(&host(), format!("1 {huge}:1").as_bytes(), DEFAULTS).unwrap().0.shape(),
        [1, huge as usize]
    );
}

#[test]
fn an_endless_line_is_refused() {
    let endless = b"1 1:1\n".chain(std::io::repeat(b'1'));
    assert_refused("line 2: it is longer than", libsvm::read(&host(), endless, DEFAULTS));
}

/// Values that need every digit of their type, over much of its range.
fn awkward(rng: &mut Rng, shape: &[usize], dtype: DType) -> Entries {
    let range = [(DType::F16, 12), (DType::F32, 120)]
        .iter()
        .find(|pair| pair.0 == dtype)
        .map_or(1000, |pair| pair.1);
    let mut dense = Dense::random(rng, shape);
    dense
        .elements
        .iter_mut()
        .for_each(|element| *element *= rng.f64() * 2_f64.powi(rng.i32(-range..range)));
    dense.sparse(rng, dtype)
}

#[test]
fn what_is_written_reads_back_to_the_last_bit() {
    for_each_seed(90, |rng, dtype| {
        let shape = any_shape(rng, 2);
        let (matrix, labels) = (awkward(rng, &shape, dtype), awkward(rng, &shape[..1], dtype));
        let path = scratch(if rng.bool() { "sparse.txt" } else { "sparse.txt.gz" });
        matrix_market::write(&host(), &matrix, &path).unwrap();
        assert_eq!(
            Dense::of(
                &matrix_market::read(&host(), open_text(&path).unwrap(), Named(dtype)).unwrap()
            ),
            Dense::of(&matrix)
        );

        if shape[0] > 0 {
            libsvm::write(&host(), &matrix, &labels, &path).unwrap();
            let options =
                libsvm::Options { value_type: Named(dtype), columns: Some(shape[1]), ..DEFAULTS };
            let read = libsvm::read(&host(), open_text(&path).unwrap(), options).unwrap();
            assert_eq!(
                (Dense::of(&read.0), Dense::of(&read.1)),
                (Dense::of(&matrix), Dense::of(&labels))
            );
        }

        let (path, cube_shape) = (scratch("sparse.npz"), any_shape(rng, 3));
        for array in [matrix, labels, awkward(rng, &cube_shape, dtype)] {
            scipy::write(&host(), &array, &path).unwrap();
            let read = scipy::read_file(&host(), &path).unwrap();
            assert_eq!((Dense::of(&read), read.format()), (Dense::of(&array), array.format()));
        }
    });
}
