//! Small free blocks, stacked by size, because merging and cutting them would take as long as an op
//! on them.

use super::block::Block;

pub(super) const LARGEST: usize = 128 << 10;

/// Sizes rise in steps of a cache line, and then in four steps for each doubling.
const SMALLEST: usize = 64;
const STEP_BITS: u32 = 2;

const COUNT: usize = shelf_of(LARGEST) + 1;

const fn step_bits(bytes: usize) -> u32 {
    let doubling = ((bytes - 1) | (SMALLEST << STEP_BITS)).ilog2();
    doubling - STEP_BITS
}

const fn shelf_of(capacity: usize) -> usize {
    let bits = step_bits(capacity);
    (((bits - SMALLEST.ilog2()) as usize) << STEP_BITS) + ((capacity - 1) >> bits)
}

/// The size of the blocks that serve a request of up to [`LARGEST`] bytes.
pub(super) fn capacity_for(bytes: usize) -> usize {
    let bytes = bytes.max(1);
    bytes.next_multiple_of(1 << step_bits(bytes))
}

struct Shelf {
    blocks: Vec<Block>,
    /// The fewest blocks that it has had since the last aging. So many were not needed.
    low_water: usize,
}

pub(super) struct Shelves {
    shelves: [Shelf; COUNT],
    bytes: usize,
}

impl Shelves {
    pub const fn new() -> Self {
        Self { shelves: [const { Shelf { blocks: Vec::new(), low_water: 0 } }; COUNT], bytes: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn take(&mut self, capacity: usize) -> Option<Block> {
        let shelf = &mut self.shelves[shelf_of(capacity)];
        let block = shelf.blocks.pop()?;
        shelf.low_water = shelf.low_water.min(shelf.blocks.len());
        self.bytes -= capacity;
        Some(block)
    }

    pub fn put(&mut self, block: Block) {
        self.bytes += block.capacity();
        self.shelves[shelf_of(block.capacity())].blocks.push(block);
    }

    /// Removes the blocks that nobody has needed since the last call, or else all.
    pub fn clear(&mut self, only_unneeded: bool) -> Vec<Block> {
        let mut removed = Vec::new();
        for Shelf { blocks, low_water } in &mut self.shelves {
            removed.extend(blocks.drain(..if only_unneeded { *low_water } else { blocks.len() }));
            if blocks.is_empty() {
                blocks.shrink_to_fit();
            }
            *low_water = blocks.len();
        }
        self.bytes -= removed.iter().map(Block::capacity).sum::<usize>();
        removed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_capacity_has_a_shelf_of_its_own_and_wastes_little() {
        let mut capacity = 0;
        for shelf in 0..COUNT {
            let least = capacity + 1;
            capacity = capacity_for(least);
            assert_eq!((shelf_of(capacity), capacity_for(capacity)), (shelf, capacity));
            assert!(capacity.is_multiple_of(SMALLEST));
            assert!(capacity - least < SMALLEST.max(least / 4));
        }
        assert_eq!(capacity, LARGEST);
    }

    #[test]
    fn only_blocks_that_lay_unused_for_a_whole_period_are_cleared() {
        let mut shelves = Shelves::new();
        (0..3).for_each(|_| shelves.put(Block::from_heap(2048).unwrap()));
        assert_eq!(shelves.clear(true).len(), 0);
        let needed = shelves.take(2048).unwrap();
        shelves.put(needed);
        assert_eq!((shelves.clear(true).len(), shelves.bytes()), (2, 2048));
    }
}
