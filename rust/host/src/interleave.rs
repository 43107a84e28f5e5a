//! Moves two, three or four lines to or from one run in which they take turns, as the colours of
//! pixels do. Such a tile is too thin to transpose in blocks.

use nd4rs_core::walk::{Patch, TileSize};

use crate::simd::{self, GROUP};

/// Returns false, having done nothing, if the tile is not of that kind.
///
/// # Safety
/// As for [`crate::transfer::rearrange`], and `W` is as wide as the elements.
#[inline]
pub unsafe fn rearrange<W: Copy>(from: Patch, to: Patch, size: TileSize) -> bool {
    let (count, len) = (size.rows.min(size.columns), size.rows.max(size.columns));
    if len < GROUP || !(2..=4).contains(&count) {
        return false;
    }
    let [from, to] = [from, to].map(|patch| {
        let Patch { row_stride, column_stride, .. } = patch;
        let turned = Patch { row_stride: column_stride, column_stride: row_stride, ..patch };
        if size.rows == count { patch } else { turned }
    });
    let width = size_of::<W>() as isize;
    let takes_turns =
        |patch: Patch| (patch.row_stride, patch.column_stride) == (width, count as isize * width);
    let splits = takes_turns(from) && to.column_stride == width;
    let (run, lines) = if splits { (from, to) } else { (to, from) };
    if !takes_turns(run) || lines.column_stride != width {
        return false;
    }
    // SAFETY: the caller's guarantees, and the checks above.
    unsafe {
        match count {
            2 => exchange::<W, 2>(run, lines, len, splits),
            3 => exchange::<W, 3>(run, lines, len, splits),
            _ => exchange::<W, 4>(run, lines, len, splits),
        }
    }
    true
}

/// # Safety
/// `run` is `N * len` packed words, and `lines` is `N` rows of `len`, apart from it. The one that
/// is written is `lines` if it `splits`, and else `run`.
unsafe fn exchange<W: Copy, const N: usize>(run: Patch, lines: Patch, len: usize, splits: bool) {
    let run = run.first.cast::<W>();
    let lines: [*mut W; N] =
        std::array::from_fn(|i| lines.first.wrapping_offset(i as isize * lines.row_stride).cast());
    // SAFETY: the caller's guarantees.
    simd::dispatch(
        #[inline(always)]
        move || unsafe {
            let (run, lines, len) = (run, lines, len);
            if splits {
                for at in 0..len {
                    for (turn, line) in lines.iter().enumerate() {
                        *line.add(at) = *run.add(at * N + turn);
                    }
                }
            } else {
                for at in 0..len {
                    let words = lines.map(|line| *line.add(at));
                    *run.cast::<[W; N]>().add(at) = words;
                }
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use nd4rs_core::DType;
    use nd4rs_testing::{Sample, rounds};

    use crate::Host;

    #[test]
    fn thin_matrices_change_their_order() {
        let mut random = fastrand::Rng::with_seed(21);
        for _ in 0..rounds(400) {
            let dtype = random.choice([DType::U8, DType::I16, DType::F32, DType::F64]).unwrap();
            let mut shape = [random.usize(2..6), random.choice([16, 37, 300]).unwrap()];
            random.shuffle(&mut shape);
            let [source, target] =
                [(); 2].map(|()| Sample::new(&mut random, dtype, &shape, 0..250));
            Host::default().copy(source.view(), target.output());
            assert_eq!(target.values(), source.values(), "{:?}", source.view());
            target.assert_gaps_untouched();
        }
    }
}
