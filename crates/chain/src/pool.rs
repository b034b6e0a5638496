//! Page-locked memory for inputs that are made anew for each event.

use std::ops::Deref;
use std::sync::{Arc, Mutex, Weak};

use isokern::backend::lock;
use isokern::{Context, Data, Pinned, Result};

use crate::size_class;

/// A buffer is lent for as little as a quarter of its length, or for any length if it is no larger than this.
const SMALL_BYTES: usize = 1 << 18;

type Spare<T> = Mutex<Vec<Pinned<T>>>;

/// Lends page-locked buffers again once they have been dropped. Locking pages is slow, and unlocking them waits for the
/// GPU.
///
/// It holds no more buffers than have been in use at once, and frees them when it is dropped.
pub struct PinnedPool<T>(Arc<Spare<T>>);

/// A buffer from a [`PinnedPool`], which may be longer than was asked for.
pub struct Pooled<T: Data> {
    /// Only taken when it is dropped.
    buffer: Option<Pinned<T>>,
    home: Weak<Spare<T>>,
}

impl<T> Default for PinnedPool<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T: Data> PinnedPool<T> {
    /// A buffer of at least `len` elements, which `device` pins if none is spare. They hold zeros or earlier values.
    pub fn take(&self, device: &Context, len: usize) -> Result<Pooled<T>> {
        let buffer = match self.spare_for(len) {
            Some(buffer) => buffer,
            None => device.pinned(size_class(len))?,
        };
        Ok(Pooled { buffer: Some(buffer), home: Arc::downgrade(&self.0) })
    }

    /// The shortest that fits. If none does, the longest is freed.
    fn spare_for(&self, len: usize) -> Option<Pinned<T>> {
        let fits = |own: usize| len <= own && (own / 4 <= len || own * size_of::<T>() <= SMALL_BYTES);
        let mut buffer = {
            let mut spare = lock(&self.0);
            let shortest = spare.partition_point(|buffer| buffer.len() < len);
            match spare.get(shortest) {
                Some(buffer) if fits(buffer.len()) => spare.remove(shortest),
                _ => spare.pop()?,
            }
        };
        // The failure of an earlier event must not reach this one.
        let is_usable = fits(buffer.len()) && buffer.write().is_ok();
        is_usable.then_some(buffer)
    }
}

impl<T: Data> Deref for Pooled<T> {
    type Target = Pinned<T>;

    fn deref(&self) -> &Pinned<T> {
        self.buffer.as_ref().expect("it has not been dropped")
    }
}

impl<T: Data> Pooled<T> {
    /// As [`Pinned::write`].
    pub fn write(&mut self) -> Result<isokern::PinnedWrite<'_, T>> {
        self.buffer.as_mut().expect("it has not been dropped").write()
    }
}

impl<T: Data> Drop for Pooled<T> {
    fn drop(&mut self) {
        if let (Some(buffer), Some(home)) = (self.buffer.take(), self.home.upgrade()) {
            let mut spare = lock(&home);
            let place = spare.partition_point(|other| other.len() <= buffer.len());
            spare.insert(place, buffer);
        }
    }
}

#[cfg(test)]
mod tests {
    use isokern::Device;

    use super::*;

    #[test]
    fn a_buffer_is_lent_again_only_after_it_was_dropped_and_only_if_it_fits() -> Result<()> {
        let (device, pool) = (Device::from_env()?, PinnedPool::<u32>::default());
        let marked = |len, mark| -> Result<_> {
            let mut buffer = pool.take(&device, len)?;
            assert!(buffer.len() >= len);
            let before = std::mem::replace(&mut buffer.write()?[0], mark);
            Ok((before, buffer))
        };
        let both = [marked(1 << 20, 1)?, marked(1000, 2)?];
        assert_eq!(both.each_ref().map(|it| it.0), [0, 0]);
        drop(both);
        assert_eq!([marked(10, 3)?.0, marked(1 << 19, 4)?.0], [2, 1]);
        // The long one would be wasted on this, and makes way.
        assert_eq!([marked(2000, 5)?.0, marked(1 << 20, 6)?.0], [0, 0]);
        assert_eq!(lock(&pool.0).len(), 2);
        Ok(())
    }
}
