//! What a kernel's result can tell about the shape of its launch.
//!
//! A *share* is the part of a range that `own`, `stride` and their kin deal to one thread or block. A kernel that does
//! the same for each item of its shares, and nothing besides, gives one result however the items are dealt. Anything
//! that this analysis cannot show to be so counts as telling, which costs only speed.
//!
//! It walks the program as if every call were inlined. [`values`] knows what each local may point at, [`dealing`]
//! follows the items that the thread holds, and [`walk`] takes both along the control flow.

mod dealing;
mod operations;
mod outline;
mod paths;
mod values;
mod walk;

use std::sync::OnceLock;

use crate::{Module, Program};
use outline::Outline;

/// What a kernel's result can tell. The analysis takes about as long as lowering, so it waits until it is needed.
#[derive(Debug)]
pub(crate) struct Awareness {
    outline: Outline,
    verdict: OnceLock<Verdict>,
}

impl Awareness {
    pub fn of(module: &Module) -> Self {
        Self { outline: Outline::of(&module.functions), verdict: OnceLock::new() }
    }
}

impl Program {
    /// Whether its result may depend on the threads of a block.
    pub fn can_tell_block(&self) -> bool {
        self.verdict().of_block
    }

    /// Whether its result may depend on the number of blocks.
    pub fn can_tell_grid(&self) -> bool {
        self.verdict().of_grid
    }

    /// Whether its result may depend on two shares giving an index to the same thread.
    pub fn can_tell_pairing(&self) -> bool {
        self.awareness.outline.shares > 1 && self.verdict().of_pairing
    }

    /// Whether it finds work by a thread's or block's position alone, so that a grid of unknown size would miss some.
    pub fn needs_sized_grid(&self) -> bool {
        self.awareness.outline.reads_position && self.verdict().needs_sized_grid
    }

    fn verdict(&self) -> &Verdict {
        self.awareness.verdict.get_or_init(|| Verdict::of(self))
    }
}

/// What a function of the library stands for. The analysis takes its word, and does not look inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It gives the block's number.
    BlockNumber,
    /// It gives a share, as a counting iterator.
    Share {
        /// Who gets the items.
        among: Among,
        /// The number of the iterator's field that holds the end.
        end: usize,
    },
}

/// Those among whom a range is shared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Among {
    /// The threads of the grid, in turn.
    Threads,
    /// Some threads of each block, chosen by the length and the grid.
    SomeThreads,
    /// The blocks of the grid, in turn.
    Blocks,
    /// The threads of one block.
    OneBlock,
}

/// What the walk has met.
#[derive(Default)]
struct Sightings {
    /// The thread's place in its block, the block's size, a barrier, a collective or shared memory.
    block: bool,
    /// The block's place in the grid.
    position: bool,
    /// A branch, access or print that follows from that place.
    use_of_position: bool,
    /// The grid's size.
    extent: bool,
    /// A print, whose text is ordered by thread.
    print: bool,
}

#[derive(Debug)]
struct Verdict {
    of_block: bool,
    of_grid: bool,
    of_pairing: bool,
    needs_sized_grid: bool,
}

impl Verdict {
    fn of(module: &Module) -> Self {
        let (seen, dealing) = walk::walk(module);
        let carries = dealing.carries();
        let knows_grid = seen.position || seen.extent || carries;
        let of_pairing = dealing.links_shares() || (knows_grid && dealing.has_several_shares());

        // In blocks of one size, the block that gets an item depends on the grid, but its thread there does not.
        // That fails where items are dealt unevenly, and says nothing of two shares of different kinds.
        let is_uneven = dealing.deals(Among::SomeThreads);
        let mixes_kinds = (is_uneven && seen.block) || (of_pairing && (is_uneven || seen.block));
        let of_grid = knows_grid || mixes_kinds || seen.print || dealing.writes_without_item();

        let finds_work_by_position = if dealing.has_shares() {
            !carries && dealing.fills_buffer_by_position()
        } else {
            seen.use_of_position
        };
        let needs_sized_grid = finds_work_by_position && !seen.extent;
        Self { of_block: seen.block || of_grid, of_grid, of_pairing, needs_sized_grid }
    }
}
