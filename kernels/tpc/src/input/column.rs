//! Host memory with one value for each of an event's clusters.

use isokern::{Data, Device, Result};
use isokern_chain::{PinnedPool, Pooled};

/// Events with fewer clusters than this are gathered on the host, which is quicker than queuing a copy for each.
const FEW_CLUSTERS: usize = 1 << 13;

/// It may be longer than the event.
pub enum Column<T: Data> {
    /// A device copies from it directly.
    Pinned(Pooled<T>),
    Plain(Vec<T>),
}

impl<T: Data + Default> Column<T> {
    /// Its values mean nothing yet.
    pub fn new(pool: &PinnedPool<T>, device: &Device, len: usize) -> Result<Self> {
        Ok(if len < FEW_CLUSTERS {
            Self::Plain(vec![T::default(); len])
        } else {
            Self::Pinned(pool.take(device, len)?)
        })
    }
}

impl<T: Data> Column<T> {
    pub fn with<R>(&self, read: impl FnOnce(&[T]) -> R) -> Result<R> {
        Ok(match self {
            Self::Pinned(values) => read(&values.read()?),
            Self::Plain(values) => read(values),
        })
    }

    pub fn with_mut<R>(&mut self, write: impl FnOnce(&mut [T]) -> R) -> Result<R> {
        Ok(match self {
            Self::Pinned(values) => write(&mut values.write()?),
            Self::Plain(values) => write(values),
        })
    }
}
