//! A kernel as one flat list of operations, with every call inlined.
//!
//! So an operation's position names its whole call stack: two threads are at the same barrier exactly if
//! they are at the same position.

use std::sync::Arc;

use isokern_ir::{BinaryOp, FunctionId, Intrinsic, LocalId, Location, Program, Scalar, UnaryOp};

use crate::shape::Shape;

/// An offset in a thread's own memory. A slot that is written as a scalar has a whole word to itself.
pub type Slot = u32;
/// An index into [`Code::ops`].
pub type Counter = u32;

/// The slots of what a thread asks its hardware for, each the first of three words.
pub mod place {
    pub const THREAD_POSITION: u32 = 0;
    pub const BLOCK_POSITION: u32 = 24;
    pub const BLOCK_EXTENT: u32 = 48;
    pub const GRID_EXTENT: u32 = 72;
    /// Holds an address while it is being worked out, or the test of a counter.
    pub const ADDRESS: u32 = 96;
    pub const END: u32 = 104;
}

/// A pointer is the number of a region, above an offset of this many bits.
const OFFSET_BITS: u32 = 48;

/// The region of a thread's own memory.
pub const PRIVATE: usize = 0;
/// The region of [`Code::tables`].
pub const TABLES: usize = 1;
/// The first of [`Code::shared`], which are followed by one region for each parameter.
pub const FIRST_SHARED: usize = 2;
/// The first parameter's region.
pub const FIRST_PARAMETER: usize = 1 << 12;

pub fn pointer(region: usize, offset: usize) -> u64 {
    (region as u64) << OFFSET_BITS | offset as u64
}

#[inline(always)]
pub fn region_and_offset(pointer: u64) -> (usize, usize) {
    ((pointer >> OFFSET_BITS) as usize, (pointer % (1 << OFFSET_BITS)) as usize)
}

/// A local of one inlined call, to which there are pointers in memory.
///
/// Such a pointer is the local's slot below a stamp. From the top, that is a set bit, the number of the life in 15 bits,
/// and a count of the call's returns in 16. So a pointer is good while its stamp is the current one.
pub struct Life {
    pub function: FunctionId,
    pub local: LocalId,
    /// The slot of the current stamp.
    pub current: Slot,
}

/// Pointers to any further locals get no stamp, and are not checked.
pub const MAX_LIVES: usize = 1 << 15;
const RETURNS: u64 = 0xffff << Slot::BITS;

pub fn first_stamp(life: usize) -> u64 {
    pointer(MAX_LIVES + life, 0)
}

pub fn next_stamp(stamp: u64) -> u64 {
    stamp & !RETURNS | stamp.wrapping_add(1 << Slot::BITS) & RETURNS
}

#[derive(Clone, Copy, Debug)]
pub enum Op {
    /// Copies a word.
    Move {
        to: Slot,
        from: Slot,
    },
    Copy {
        to: Slot,
        from: Slot,
        size: u32,
    },
    Repeat {
        to: Slot,
        from: Slot,
        size: u32,
        count: u32,
    },
    Unary {
        op: UnaryOp,
        ty: Scalar,
        to: Slot,
        a: Slot,
    },
    Binary {
        op: BinaryOp,
        ty: Scalar,
        to: Slot,
        a: Slot,
        b: Slot,
    },
    Cast {
        from: Scalar,
        ty: Scalar,
        to: Slot,
        a: Slot,
    },
    Function {
        op: Intrinsic,
        ty: Scalar,
        to: Slot,
        args: [Slot; 3],
    },
    /// `base + index * stride`.
    Offset {
        to: Slot,
        base: Slot,
        index: Slot,
        stride: u32,
    },
    /// Reads the numbered one of [`Code::shapes`] at a pointer plus an offset.
    Load {
        to: Slot,
        pointer: Slot,
        offset: u32,
        shape: u32,
    },
    Store {
        from: Slot,
        pointer: Slot,
        offset: u32,
        shape: u32,
    },
    Atomic {
        op: Intrinsic,
        ty: Scalar,
        to: Slot,
        pointer: Slot,
        args: [Slot; 2],
    },
    Fence,
    /// Moves the stamp of a [`Life`] on.
    Expire(Slot),
    Jump(Counter),
    JumpIf {
        condition: Slot,
        is: bool,
        target: Counter,
    },
    /// The jump back to the start of a loop.
    Again(Counter),
    Meet(Meeting),
    /// The numbered one of [`Code::failures`].
    Fail(u32),
    /// The numbered one of [`Code::prints`].
    Print(u32),
    /// The start of a phase of a kernel that prints.
    Phase,
    End,
}

/// An operation that threads do together.
#[derive(Clone, Copy, Debug)]
pub enum Meeting {
    Barrier,
    Count { to: Slot, condition: Slot },
    WarpSync,
    Ballot { to: Slot, condition: Slot },
    Shuffle { to: Slot, from: Slot, lane: Slot, size: u32 },
}

impl Meeting {
    pub fn is_of_block(self) -> bool {
        matches!(self, Self::Barrier | Self::Count { .. })
    }
}

pub struct Code {
    pub program: Arc<Program>,
    pub ops: Vec<Op>,
    /// For each operation, the innermost place outside isokern's own library.
    pub locations: Vec<Location>,
    pub shapes: Vec<Arc<Shape>>,
    /// The number of a site, and the slots of its values.
    pub failures: Vec<(usize, Vec<Slot>)>,
    /// The same for prints.
    pub prints: Vec<(usize, Vec<Slot>)>,
    /// The slot of each parameter, and the shape of its value or elements.
    pub parameters: Vec<(Slot, Arc<Shape>)>,
    /// The element and length of each part of shared memory that is not sized at the launch.
    pub shared: Vec<(Arc<Shape>, usize)>,
    pub tables: Vec<u8>,
    pub lives: Vec<Life>,
    /// Where the constants and the stamps start, which are the last part of a thread's memory.
    pub constants_at: usize,
    pub constants: Vec<u64>,
    /// Whether anything but barriers can order two threads.
    pub acquires: bool,
}

impl Code {
    /// The life that a pointer names, if it has a stamp.
    #[inline(always)]
    pub fn life_of(&self, pointer: u64) -> Option<&Life> {
        self.lives.get(region_and_offset(pointer).0.checked_sub(MAX_LIVES)?)
    }
}
