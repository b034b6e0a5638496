//! The limit on a block's shared memory. It is a GPU's, and every backend counts what a GPU would need.

use std::alloc::Layout;

use crate::backend::{Shape, Tuning};
use crate::{Entry, Error, MAX_BLOCK_SIZE, Result, WARP_SIZE};

const MAX_BYTES: usize = 48 << 10;

/// The memory that is sized at the launch starts at a multiple of this.
const SIZED_AT_LAUNCH_ALIGNMENT: usize = 64;

/// The shared memory that a kernel needs whatever its arguments are.
#[derive(Clone, Copy)]
pub(super) struct FixedShared {
    bytes: usize,
    /// The part of it that the collectives work in.
    scratch_bytes: usize,
}

impl FixedShared {
    pub fn of(kernel: &Entry, shape: &Shape, tuning: &Tuning) -> Result<Self> {
        // Where the CPU chooses blocks of one thread, a GPU takes the usual block. All others share the code for the largest.
        let is_usual = shape.block_is_usual || (shape.block_was_chosen && shape.block == [1; 3]);
        let threads = if is_usual { tuning.usual_block(kernel)?.iter().product() } else { MAX_BLOCK_SIZE };
        let program = kernel.program()?;
        let cells = &program.effects.warp_cells;
        let warps = threads.div_ceil(WARP_SIZE);

        let mut parts: Vec<_> = cells.iter().map(|cell| (warps * cell.size(), cell.align())).collect();
        let scratch_bytes = parts.iter().map(|(bytes, _)| bytes).sum();
        let phase_number = Layout::new::<u32>();
        if program.effects.has_phases && !program.prints.is_empty() {
            parts.push((phase_number.size(), phase_number.align()));
        }
        parts.push((kernel.shared_layout().size(), kernel.shared_layout().align()));
        // The GPU's compiler may put the parts in any order, and this leaves room for the gaps of each.
        let alignment = parts.iter().map(|&(_, align)| align).fold(1, usize::max);
        let bytes = parts.iter().map(|(bytes, _)| bytes.next_multiple_of(alignment)).sum();
        Ok(Self { bytes, scratch_bytes })
    }

    /// Refuses a launch whose arguments ask for more than is left.
    #[inline]
    pub fn check(self, kernel: &Entry, sized_at_launch: usize) -> Result<()> {
        let total = match sized_at_launch {
            0 => self.bytes,
            _ => self.bytes.next_multiple_of(SIZED_AT_LAUNCH_ALIGNMENT).saturating_add(sized_at_launch),
        };
        if total <= MAX_BYTES { Ok(()) } else { Err(self.refusal(kernel, total)) }
    }

    #[cold]
    fn refusal(self, kernel: &Entry, total: usize) -> Error {
        let advice = match self.scratch_bytes {
            0 => "keep less in it".into(),
            bytes => format!(
                "{bytes} of them are for its block's reductions, scans and broadcasts; keep less in it, \
                 or give those smaller values"
            ),
        };
        let name = kernel.name();
        Error::Invalid(format!(
            "kernel {name} needs {total} bytes of shared memory, over {MAX_BYTES}; {advice}"
        ))
    }
}
