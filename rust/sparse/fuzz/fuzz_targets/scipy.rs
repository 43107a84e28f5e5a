//! Any archive is refused, or is a sound array. A zip's checksums would stop nearly every mutation,
//! so the bytes also fill the arrays of an archive that is right as a zip.

#![no_main]

use std::io::Cursor;

use libfuzzer_sys::arbitrary::{self, Unstructured};
use nd4rs_core::{Layout, Order, View};
use nd4rs_formats::{npy, npz};
use nd4rs_host::Host;
use nd4rs_sparse::files::scipy;
use nd4rs_sparse_fuzz::{accepted, check};

const NUMBERS: [i64; 12] = [0, 1, 2, 3, 4, 6, -1, -2, 1 << 31, 1 << 40, i64::MAX, i64::MIN];

fn archive_of(mut input: Unstructured) -> arbitrary::Result<Vec<u8>> {
    let kinds: [(&str, &[&str]); 6] = [
        ("csr", &["indices", "indptr"]),
        ("csc", &["indices", "indptr"]),
        ("bsr", &["indices", "indptr"]),
        ("coo", &["row", "col"]),
        ("coo", &["coords"]),
        ("dia", &["offsets"]),
    ];
    let &(format, names) = input.choose(&kinds)?;
    let mut archive = npz::Writer::new(Cursor::new(Vec::new()), false);
    archive.add("format", &npy::Array::byte_strings(&[], &[format]).unwrap()).unwrap();
    for name in ["shape", "data"].iter().chain(names) {
        let rank = *input.choose(&[1, 1, 2, 3, 0])?;
        let shape =
            (0..rank).map(|_| input.int_in_range(0..=4)).collect::<Result<Vec<usize>, _>>()?;
        let layout = Layout::dense(&shape, Order::RowMajor).unwrap();
        let numbers = (0..layout.len())
            .map(|_| input.choose(&NUMBERS).copied())
            .collect::<Result<Vec<_>, _>>()?;
        archive
            .add(name, &npy::Array::numbers(View::of_slice(&numbers, &layout)).unwrap())
            .unwrap();
    }
    Ok(archive.finish().unwrap().into_inner())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for file in [bytes, &archive_of(Unstructured::new(bytes)).unwrap_or_default()] {
        accepted(scipy::read(&Host::default(), Cursor::new(file))).inspect(check);
    }
});
