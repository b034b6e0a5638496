//! Stable sorts. A stable sort has only one right answer, so the launch shape cannot change it.

pub(crate) mod alone;
mod key;
mod pass;
pub(crate) mod radix;
mod ranking;
pub(crate) mod segmented;
pub(crate) mod together;

use isokern::Result;
use isokern::prelude::*;

pub use key::Key;

use crate::Primitives;
use crate::call::require_len;

impl Primitives<'_> {
    /// Sorts `keys` in place into ascending order. Equal keys keep their order.
    pub fn sort<'v, K: Key>(self, keys: impl Into<ViewMut<'v, K>>) -> Result<()> {
        let (no_values, keys) = keys.into().split_at_mut(0)?;
        radix::sort::<K, K, false>(&self.call, self.scratch, keys, no_values)
    }

    /// Sorts `keys` in place into ascending order, and moves each of `values` with its key. Equal keys keep
    /// their order.
    pub fn sort_by_key<'v, K: Key, V: Data>(
        self,
        keys: impl Into<ViewMut<'v, K>>,
        values: impl Into<ViewMut<'v, V>>,
    ) -> Result<()> {
        let (keys, values) = (keys.into(), values.into());
        require_len("the view of values", values.len(), keys.len())?;
        radix::sort::<K, V, true>(&self.call, self.scratch, keys, values)
    }

    /// Does [`sort_by_key`](Self::sort_by_key) on each range `offsets[k]..offsets[k + 1]`, in one launch.
    ///
    /// [`first`](Self::first) counts segments. Offsets that descend or pass the end of `keys` are an error
    /// at the next wait. At most one block works on a segment, so a few very long segments sort faster with
    /// their number in the high bits of the keys.
    pub fn segmented_sort_by_key<'v, K: Key, V: Data>(
        self,
        keys: impl Into<ViewMut<'v, K>>,
        values: impl Into<ViewMut<'v, V>>,
        offsets: impl Into<View<'v, u32>>,
    ) -> Result<()> {
        let (keys, values) = (keys.into(), values.into());
        require_len("the view of values", values.len(), keys.len())?;
        segmented::sort(&self.call, self.scratch, keys, values, offsets.into())
    }
}
