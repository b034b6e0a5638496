//! Keeping the flagged items, in order. An item's place is the scan of the flags before it.

use std::marker::PhantomData;

use isokern::Result;
use isokern::prelude::*;

use crate::call::{limited, require_countable, require_len};
use crate::combine::Stateless;
use crate::scan::{Sweep, Wanted, Workspace, prepare_sweep};
use crate::{Primitives, Sum};

/// Says whether to keep an item. Integers keep it unless they are zero.
///
/// Implement this for the items' own type to select them with no buffer of flags.
#[device]
pub trait Flag: Data {
    /// Whether the item is kept.
    fn is_set(self) -> bool;
}

#[device]
impl Flag for bool {
    fn is_set(self) -> bool {
        self
    }
}

macro_rules! integer_flags {
    ($($integer:ident)*) => {$(
        #[device]
        impl Flag for $integer {
            fn is_set(self) -> bool {
                self != 0
            }
        }
    )*};
}

integer_flags!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

impl Primitives<'_> {
    /// Copies each `input[i]` whose `flags[i]` is set to the front of `output`, in order, and their number to
    /// the one element of `count`.
    ///
    /// Items that do not fit are left out but counted, so a count above `output.len()` reports an overflow.
    pub fn compact<'v, T: Data, F: Flag>(
        self,
        input: impl Into<View<'v, T>>,
        flags: impl Into<View<'v, F>>,
        output: impl Into<ViewMut<'v, T>>,
        count: impl Into<ViewMut<'v, u32>>,
    ) -> Result<()> {
        let (input, flags, output, count) = (input.into(), flags.into(), output.into(), count.into());
        require_len("the view of flags", flags.len(), input.len())?;
        check_lengths(flags.len(), count.len())?;
        let (grid, sweep) = prepare_sweep::<u32, Stateless<Sum>>(&self.call, self.scratch, flags.len())?;
        launch!(self.call.stream, Compact::<T, F>[ITEMS], grid, (sweep, input, flags, output, count))
            .map(drop)
    }

    /// Like [`compact`](Self::compact), but writes the positions of the set flags.
    pub fn compact_indices<'v, F: Flag>(
        self,
        flags: impl Into<View<'v, F>>,
        output: impl Into<ViewMut<'v, u32>>,
        count: impl Into<ViewMut<'v, u32>>,
    ) -> Result<()> {
        let (flags, output, count) = (flags.into(), output.into(), count.into());
        check_lengths(flags.len(), count.len())?;
        let (grid, sweep) = prepare_sweep::<u32, Stateless<Sum>>(&self.call, self.scratch, flags.len())?;
        launch!(self.call.stream, Compact::<u32, F>[INDICES], grid, (sweep, flags, output, count)).map(drop)
    }
}

fn check_lengths(flags: usize, count: usize) -> Result<()> {
    require_countable("the view of flags", flags)?;
    require_len("the count of a compaction", count, 1)
}

pub(crate) struct Compact<T, F>(PhantomData<(T, F)>);
pub(crate) const ITEMS: u32 = 0;
pub(crate) const INDICES: u32 = 1;

#[kernel]
impl<T: Data, F: Flag> Kernel<ITEMS> for Compact<T, F> {
    type Shared = Workspace<u32>;
    const BLOCK: BlockSize = BlockSize::preferred(256);

    fn thread(
        t: Thread<Self::Shared>,
        sweep: Sweep<u32>,
        input: &[T],
        flags: &[F],
        output: &[Scatter<T>],
        count: &[Scatter<u32>],
    ) {
        keep_flagged(t, &sweep, flags, |i| input[i], output, count);
    }
}

#[kernel]
impl<F: Flag> Kernel<INDICES> for Compact<u32, F> {
    type Shared = Workspace<u32>;
    const BLOCK: BlockSize = BlockSize::preferred(256);

    fn thread(
        t: Thread<Self::Shared>,
        sweep: Sweep<u32>,
        flags: &[F],
        output: &[Scatter<u32>],
        count: &[Scatter<u32>],
    ) {
        keep_flagged(t, &sweep, flags, |i| i as u32, output, count);
    }
}

#[device]
fn keep_flagged<T: Data, F: Flag>(
    t: Thread<Workspace<u32>>,
    sweep: &Sweep<u32>,
    flags: &[F],
    item: impl Fn(usize) -> T,
    output: &[Scatter<T>],
    count: &[Scatter<u32>],
) {
    let flags = &flags[..limited(flags.len(), sweep.limit)];
    let store = |i: usize, place: u32| {
        if flags[i].is_set() && (place as usize) < output.len() {
            output[place as usize].set(item(i));
        }
    };
    sweep.run::<F, Stateless<Sum>>(
        t,
        (Stateless::<Sum>::new(), Wanted::Exclusive),
        flags,
        |flag| flag.is_set() as u32,
        store,
        |total| count[0].set(total),
    );
}
