//! What a kernel declares about the shapes that it can be launched with.

use isokern_ir::Program;

/// The most threads in a block, on every backend.
pub const MAX_BLOCK_SIZE: usize = 1024;

/// The threads of a warp on every backend, unless a kernel [allows any](BlockSize::any_warp_size).
pub const WARP_SIZE: usize = 32;

const MAX_BLOCK_DIMS: [usize; 3] = [MAX_BLOCK_SIZE, MAX_BLOCK_SIZE, 64];

/// The block sizes for which a kernel is correct, the one that it prefers, and the parts of a launch's shape
/// that its author says the result does not depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockSize {
    preferred: [usize; 3],
    exact: bool,
    at_most: usize,
    power_of_two: bool,
    any_block: bool,
    any_warp: bool,
    any_grid: bool,
    registers: Option<usize>,
}

/// The parts of a launch's shape that may differ between devices, because the kernel cannot tell or its author has
/// said that it cannot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Leeway {
    /// The threads of a block, unless the launch gives them.
    pub block_size: bool,
    /// The blocks of an automatic grid.
    pub block_count: bool,
}

impl BlockSize {
    /// That of a kernel which declares nothing. A launch may ask for any size. Otherwise blocks have 256 threads on
    /// every backend, unless the kernel could not tell another size.
    pub const DEFAULT: Self = Self {
        preferred: [256, 1, 1],
        exact: false,
        at_most: MAX_BLOCK_SIZE,
        power_of_two: false,
        any_block: false,
        any_warp: false,
        any_grid: false,
        registers: None,
    };

    /// The author's word that any size gives the same result, and so does any width of a warp and any automatic grid.
    /// Where the launch leaves the choice, GPUs use `threads` and the CPU uses 1.
    pub const fn preferred(threads: usize) -> Self {
        Self { preferred: [threads, 1, 1], any_block: true, any_warp: true, any_grid: true, ..Self::DEFAULT }
    }

    /// Only this size.
    pub const fn exactly(threads: usize) -> Self {
        Self::exactly_xyz([threads, 1, 1])
    }

    /// Only this shape.
    pub const fn exactly_xyz(dims: [usize; 3]) -> Self {
        Self { preferred: dims, exact: true, ..Self::DEFAULT }
    }

    /// No more than `threads`.
    pub const fn at_most(self, threads: usize) -> Self {
        Self { at_most: threads, ..self }
    }

    /// Only powers of two.
    pub const fn power_of_two(self) -> Self {
        Self { power_of_two: true, ..self }
    }

    /// The author's word that the width of a warp does not change the result. Warps are then the device's own:
    /// 1 thread on the CPU, and 32 or 64 on a GPU.
    pub const fn any_warp_size(self) -> Self {
        Self { any_warp: true, ..self }
    }

    /// The author's word that the number of blocks does not change the result. [`Grid::auto`](crate::Grid::auto) then
    /// has as many as suit the device.
    pub const fn any_block_count(self) -> Self {
        Self { any_grid: true, ..self }
    }

    /// Asks NVIDIA's compiler to give each thread no more registers than this, so that more warps run at once. What does
    /// not fit goes to memory, so measure both. It changes no result, and other backends ignore it.
    pub const fn at_most_registers(self, registers: usize) -> Self {
        assert!(registers >= 32 && registers <= 255, "the limit must be from 32 to 255 registers");
        Self { registers: Some(registers), ..self }
    }

    /// What [`at_most_registers`](Self::at_most_registers) has asked for.
    pub const fn register_limit(self) -> Option<usize> {
        self.registers
    }

    /// Whether the kernel is correct with blocks of this shape.
    pub fn allows(self, dims: [usize; 3]) -> bool {
        let threads = dims.iter().fold(1usize, |threads, &extent| threads.saturating_mul(extent));
        (!self.exact || dims == self.preferred)
            && (1..=self.at_most.min(MAX_BLOCK_SIZE)).contains(&threads)
            && dims.iter().zip(MAX_BLOCK_DIMS).all(|(&extent, max)| extent <= max)
            && (!self.power_of_two || threads.is_power_of_two())
    }

    /// Whether the kernel runs with the device's own warps.
    pub const fn allows_any_warp(self) -> bool {
        self.any_warp
    }

    /// The shape that a GPU uses where the grid leaves the choice.
    pub const fn preferred_dims(self) -> [usize; 3] {
        self.preferred
    }

    /// The only shape, if there is just one.
    pub const fn exact_dims(self) -> Option<[usize; 3]> {
        if self.exact { Some(self.preferred) } else { None }
    }

    /// What is left to the backend, given what the kernel's code can tell.
    pub(super) fn leeway(self, program: &Program) -> Leeway {
        Leeway {
            block_size: !self.exact && (self.any_block || !program.can_tell_block()),
            block_count: self.any_grid || !program.can_tell_grid(),
        }
    }

    pub(super) fn describe(self) -> String {
        let kind = if self.power_of_two { ", a power of two" } else { "" };
        match self.exact_dims() {
            Some(dims) => format!("exactly {dims:?} threads (at most {MAX_BLOCK_SIZE}, and 64 along z)"),
            None => {
                format!("1 to {} threads{kind}, and at most 64 along z", self.at_most.min(MAX_BLOCK_SIZE))
            }
        }
    }
}
