//! npy and npz, against files that NumPy wrote and against damaged ones.

use std::io::Cursor;

use nd4rs_core::{DType, Element, Layout, Order, Result, Tensor, View};
use nd4rs_formats::{npy, npz};

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn read(file: &[u8]) -> Result<Tensor> {
    npy::Reader::new(file, file.len() as u64)?.numbers()
}

fn archive(file: Vec<u8>) -> Result<npz::Reader<Cursor<Vec<u8>>>> {
    npz::Reader::new(Cursor::new(file))
}

fn elements<T: Element>(tensor: &Tensor) -> Vec<T> {
    // SAFETY: a tensor is dense, and `typed` checks the type.
    unsafe { std::slice::from_raw_parts(tensor.view().typed(), tensor.view().len()) }.to_vec()
}

fn refusal<T>(result: Result<T>) -> String {
    result.err().expect("a refusal").to_string()
}

fn with_dictionary(dictionary: &str) -> Vec<u8> {
    [
        b"\x93NUMPY\x01\x00",
        &(dictionary.len() as u16).to_le_bytes()[..],
        dictionary.as_bytes(),
        &[0; 24],
    ]
    .concat()
}

const COUNTING: [f32; 6] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0];

#[test]
fn every_version_is_read() {
    for name in ["version1.npy", "version2.npy", "version3.npy"] {
        let tensor = read(&fixture(name)).unwrap();
        assert_eq!(
            (tensor.view().shape(), elements::<f32>(&tensor)),
            (&[2, 3][..], COUNTING.to_vec())
        );
    }
}

#[test]
fn we_write_the_bytes_that_numpy_writes() {
    let (file, mut written) = (fixture("version1.npy"), Vec::new());
    npy::Array::numbers(read(&file).unwrap().view()).unwrap().write(&mut written).unwrap();
    assert_eq!(written, file);
}

#[test]
fn headers_of_python_2_and_of_other_writers_are_read() {
    for dictionary in [
        "{'descr': '<f4', 'fortran_order': False, 'shape': (2L, 3L), }\n",
        "{\"shape\":(2,3,),\"fortran_order\":False,\"descr\":\"=f4\"}",
    ] {
        assert_eq!(read(&with_dictionary(dictionary)).unwrap().view().shape(), [2, 3]);
    }
}

#[test]
fn a_refusal_names_its_cause() {
    let shaped = |shape| {
        with_dictionary(&format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}"))
    };
    for (file, cause) in [
        (fixture("complex.npy"), "'<c8' (complex"),
        (fixture("object.npy"), "pickled"),
        (fixture("structured.npy"), "structured"),
        (fixture("date.npy"), "dates"),
        (fixture("plain.npz"), "npz"),
        (fixture("savetxt.txt"), "does not start as"),
        (b"\x93NUMPY\x04\x00".to_vec(), "version is 4.0"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(), "4294967295 bytes long"),
        (shaped("(1000000, 1000000)"), "4000000000000 bytes, but 24 follow"),
        (shaped("(4294967296, 4294967296)"), "too many elements"),
        (shaped("(-1,)"), "length of an axis"),
        (shaped("((((2,),),),)"), "length of an axis"),
        (with_dictionary("{'descr': '<f4', 'shape': ()}"), "no 'fortran_order'"),
        (
            with_dictionary("{'descr': '|S0', 'fortran_order': False, 'shape': (99999999999,)}"),
            "'|S0'",
        ),
    ] {
        let message = refusal(read(&file));
        assert!(message.contains(cause), "{message} lacks {cause}");
    }
}

#[test]
fn every_truncation_is_refused_as_one() {
    let (file, zipped) = (fixture("version2.npy"), fixture("streamed.npz"));
    for end in 1..file.len() {
        assert!(refusal(read(&file[..end])).contains("truncated"), "{end}");
    }
    for end in 0..zipped.len() {
        assert!(refusal(archive(zipped[..end].to_vec())).contains("truncated"), "{end}");
    }
}

#[test]
fn archives_are_read_however_they_were_zipped() {
    for (file, name) in
        [("zip64.npz", "again"), ("streamed.npz", "matrix"), ("compressed.npz", "größe")]
    {
        let tensor = archive(fixture(file)).unwrap().read(name, |array| array.numbers()).unwrap();
        assert_eq!(elements::<f32>(&tensor), COUNTING);
    }
    assert_eq!(archive(fixture("nothing.npz")).unwrap().names().len(), 0);
    let zeros =
        archive(fixture("zeros.npz")).unwrap().read("zeros", |array| array.numbers()).unwrap();
    assert_eq!(elements::<u8>(&zeros), vec![0; 1 << 21]);
    assert_eq!(
        archive(fixture("scipy.npz"))
            .unwrap()
            .read("format", |array| array.strings())
            .map(listed)
            .unwrap(),
        ["csr"]
    );
}

fn listed(strings: npy::Strings) -> Vec<String> {
    strings.iter().map(str::to_owned).collect()
}

#[test]
fn only_the_zeros_at_a_strings_end_are_padding() {
    // The longest spans two pieces of input and two blocks of output.
    let (long, mut file) = ("é".repeat(70_000), Vec::new());
    let strings = ["a\0\0b", "", &long, "\0c"];
    for array in [npy::Array::strings(&[2, 2], &strings), npy::Array::byte_strings(&[4], &strings)]
    {
        file.clear();
        array.unwrap().write(&mut file).unwrap();
        assert_eq!(
            listed(npy::Reader::new(&file[..], file.len() as u64).unwrap().strings().unwrap()),
            strings
        );
    }
    *file.last_mut().unwrap() = 0xFF;
    assert!(
        refusal(npy::Reader::new(&file[..], file.len() as u64).unwrap().strings())
            .contains("string 3 is not valid")
    );
}

fn written_archive(compressed: bool) -> Vec<u8> {
    let (values, layout) = (COUNTING, Layout::dense(&[2, 3], Order::ColumnMajor).unwrap());
    let mut writer = npz::Writer::new(Cursor::new(Vec::new()), compressed);
    writer.add("x", &npy::Array::numbers(View::of_slice(&values, &layout)).unwrap()).unwrap();
    writer.add("format", &npy::Array::byte_strings(&[], &["coo"]).unwrap()).unwrap();
    writer.add("names", &npy::Array::strings(&[2], &["日本語", ""]).unwrap()).unwrap();
    writer.finish().unwrap().into_inner()
}

#[test]
fn a_written_archive_is_read_back() {
    for compressed in [false, true] {
        let mut reader = archive(written_archive(compressed)).unwrap();
        let x = reader.read("x", |array| array.numbers()).unwrap();
        assert_eq!((x.view().dtype(), x.view().order()), (DType::F32, Order::ColumnMajor));
        assert_eq!(elements::<f32>(&x), COUNTING);
        assert_eq!(reader.read("format", |array| array.strings()).map(listed).unwrap(), ["coo"]);
        assert_eq!(
            reader.read("names", |array| array.strings()).map(listed).unwrap(),
            ["日本語", ""]
        );
        assert!(refusal(reader.read("y", |array| array.numbers())).contains("no array 'y'"));
    }
}

#[test]
fn a_changed_element_fails_the_checksum() {
    let mut file = written_archive(false);
    let five = file.windows(4).position(|bytes| bytes == 5_f32.to_ne_bytes()).unwrap();
    file[five] ^= 1;
    let message = refusal(archive(file).unwrap().read("x", |array| array.numbers()));
    assert!(message.contains("array 'x'") && message.contains("checksum"), "{message}");
}

#[test]
fn an_entry_that_promises_too_much_is_refused_before_it_is_read() {
    // The places of the compressed and the full size in an entry of the directory.
    for (compressed, place) in [(false, 20), (true, 20), (false, 24), (true, 24)] {
        let mut file = written_archive(compressed);
        let entry = file.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
        file[entry + place..][..4].copy_from_slice(&2_000_000_000_u32.to_le_bytes());
        let message = refusal(archive(file).and_then(|mut reader| reader.read("x", |_| Ok(()))));
        assert!(message.contains("promise"), "{message}");
    }
}
