use super::*;
use crate::memory::system::{HUGE_PAGE, page_size};

fn discard(arenas: &mut Arenas, age: u8, most: usize) {
    let mut below = usize::MAX;
    while let Some(idle) = arenas.find_idle(below, age, most) {
        below = idle.start;
        let block = arenas.withdraw(idle);
        // SAFETY: the pages were idle.
        arenas.restore(&block, unsafe { block.discard_pages() });
    }
}

fn contents(block: &mut Block) -> &mut [u8] {
    // SAFETY: each test uses a block only between its cut and its return.
    unsafe { std::slice::from_raw_parts_mut(block.start(), block.capacity()) }
}

#[test]
fn blocks_keep_their_contents_and_all_memory_comes_back() {
    for (page, largest) in [(page_size(), 5 * page_size()), (16 * page_size(), 300_000)] {
        let (mut arenas, mut random) = (Arenas::new(page), fastrand::Rng::with_seed(5));
        let mut live: Vec<(Block, u8)> = Vec::new();
        for step in 0..3000 {
            if live.len() < random.usize(1..80) {
                let Cut { mut block, stale_bytes, .. } =
                    arenas.cut(random.usize(1..largest).next_multiple_of(64)).unwrap();
                let fresh = &contents(&mut block)[stale_bytes..];
                assert!(fresh == vec![0; fresh.len()], "step {step}");
                let mark = random.u8(1..);
                contents(&mut block).fill(mark);
                live.push((block, mark));
            } else {
                let (mut block, mark) = live.swap_remove(random.usize(..live.len()));
                assert!(vec![mark; block.capacity()] == contents(&mut block), "step {step}");
                arenas.free(&block);
            }
            if step % 50 == 0 {
                arenas.age();
                discard(&mut arenas, random.u8(JUST_FREED..4), random.usize(1..largest));
            }
        }
        live.iter().for_each(|(block, _)| _ = arenas.free(block));
        discard(&mut arenas, JUST_FREED, usize::MAX);
        assert_eq!((arenas.idle_bytes(), arenas.by_start.len()), (0, 0));
    }
}

#[test]
fn many_blocks_with_holes_between_them_take_few_mappings() {
    let mut arenas = Arenas::new(page_size());
    let blocks: Vec<Block> = (0..20_000).map(|_| arenas.cut(64 << 10).unwrap().block).collect();
    blocks.iter().step_by(2).for_each(|block| _ = arenas.free(block));
    assert_eq!(arenas.idle_bytes(), 10_000 * (64 << 10));
    discard(&mut arenas, JUST_FREED, usize::MAX);
    assert_eq!((arenas.idle_bytes(), arenas.by_start.len()), (0, 6));
}

#[test]
fn what_one_size_leaves_serves_another_without_new_pages() {
    let mut arenas = Arenas::new(HUGE_PAGE);
    let small: Vec<Block> = (0..10).map(|_| arenas.cut(3 << 20).unwrap().block).collect();
    small.iter().for_each(|block| _ = arenas.free(block));
    let large = arenas.cut(29 << 20).unwrap();
    assert_eq!((large.absent_bytes, large.stale_bytes), (0, 29 << 20));
}

#[test]
fn only_pages_that_have_aged_are_found() {
    let mut arenas = Arenas::new(HUGE_PAGE);
    let [old, _kept, young] = [(); 3].map(|()| arenas.cut(2 * HUGE_PAGE).unwrap().block);
    arenas.free(&old);
    (0..300).for_each(|_| arenas.age());
    arenas.free(&young);
    assert_eq!(arenas.find_idle(usize::MAX, OLDEST, usize::MAX), Some(old.addresses()));
}
