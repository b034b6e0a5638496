//! The kernels behind some primitives, to [prepare](isokern::Entry::prepare) before their first use.

use isokern::{Data, Entry, entry};

use crate::sort::radix::RadixSortCount;
use crate::sort::together::RadixSortTogether;
use crate::{Key, Operator};

/// That of [`fill`](crate::Primitives::fill).
pub fn fill<T: Data>() -> Entry {
    entry!(crate::fill::Fill::<T>)
}

/// That of the scans with this operator.
pub fn scan<T: Data, O: Operator<T>>() -> Entry {
    entry!(crate::scan::Scan::<T, O>)
}

/// Those of [`sort_by_key`](crate::Primitives::sort_by_key) on a GPU.
pub fn sort_by_key<K: Key, V: Data>() -> [Entry; 3] {
    [fill::<u64>(), entry!(RadixSortCount::<K, V>), entry!(RadixSortTogether::<K, V, true>)]
}
