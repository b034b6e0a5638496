//! A launch as a value.

use super::arguments::{Arg, Arguments};
use crate::backend::ALIGNMENT;
use crate::{Entry, Error, Grid, Kernel, Result};

/// What every GPU takes, less room for the backend's own parameters.
const MAX_ARGUMENT_BYTES: usize = 4000;

/// A kernel with its grid and arguments; [`prepare!`](crate::prepare) makes it.
///
/// It keeps its buffers alive, and [`Stream::submit`](crate::Stream::submit) runs it any number of times.
#[derive(Clone)]
pub struct Launch {
    pub(super) kernel: Entry,
    pub(super) grid: Grid,
    pub(super) arguments: Arguments,
}

impl Launch {
    /// Entry point `I` of `K`, with a tuple of arguments.
    #[inline]
    pub fn new<K: Kernel<I>, const I: u32>(grid: Grid, args: impl Arg<K::Args<'static>>) -> Self {
        let mut launch = Self { kernel: Entry::of::<K, I>(), grid, arguments: Arguments::default() };
        args.__push(&mut launch.arguments);
        launch
    }

    /// What it runs.
    pub fn kernel(&self) -> &Entry {
        &self.kernel
    }

    /// The same with another grid.
    pub fn with_grid(self, grid: Grid) -> Self {
        Self { grid, ..self }
    }

    /// Checks what does not depend on a stream. Every backend has the limits of the smallest.
    #[inline]
    pub(super) fn check(&self) -> Result<()> {
        let refuse = |why: String| format!("kernel {} {why}", self.kernel.name());
        let (bytes, accesses) = (self.arguments.bytes().len(), &self.arguments.accesses);
        if bytes > MAX_ARGUMENT_BYTES {
            let why = format!(
                "has {bytes} bytes of arguments, over {MAX_ARGUMENT_BYTES}; pass large ones in a buffer"
            );
            return Err(Error::Invalid(refuse(why)));
        }
        if self.kernel.shared_layout().align() > ALIGNMENT {
            let why = format!("aligns its shared memory to more than {ALIGNMENT} bytes; align it to less");
            return Err(Error::Invalid(refuse(why)));
        }
        for (later, access) in accesses.iter().enumerate() {
            if let Some(earlier) = accesses[..later].iter().position(|other| other.clashes_with(access)) {
                let (earlier, later) = (earlier + 1, later + 1);
                let why = format!(
                    "gets the same memory as its buffers {earlier} and {later}, and changes it; use two buffers"
                );
                return Err(Error::Conflict(refuse(why)));
            }
        }
        Ok(())
    }
}

impl std::fmt::Debug for Launch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Launch")
            .field("kernel", &self.kernel)
            .field("grid", &self.grid)
            .finish_non_exhaustive()
    }
}

/// Makes a [`Launch`]: `prepare!(Kernel, grid, (arguments))` or `prepare!(Kernel[NUMBER], ..)`.
#[macro_export]
macro_rules! prepare {
    ($kernel:ty $([$number:expr])?, $grid:expr, ($($argument:expr),* $(,)?) $(,)?) => {
        $crate::Launch::new::<$kernel, { $crate::__entry_number!($($number)?) }>($grid, ($($argument,)*))
    };
}

/// Queues a kernel, and gives a `Result` with the [`Event`](crate::Event) of its end.
///
/// `launch!(stream, Kernel[NUMBER], grid, (arguments), after = [&event, ..], record = &mut event)`; the
/// number, `after` and `record` are optional. `record` is set as by [`Stream::record`](crate::Stream::record).
#[macro_export]
macro_rules! launch {
    (
        $stream:expr, $kernel:ty $([$number:expr])?, $grid:expr, ($($argument:expr),* $(,)?)
        $(, after = [$($after:expr),* $(,)?])? $(, record = $record:expr)? $(,)?
    ) => {
        $stream.__launch(
            &$crate::prepare!($kernel $([$number])?, $grid, ($($argument),*)),
            &[$($($after),*)?],
            ::core::option::Option::None $(.or(::core::option::Option::Some($record)))?,
        )
    };
}
