//! Setting every element to one value.

use std::marker::PhantomData;

use isokern::Result;
use isokern::prelude::*;

use crate::Primitives;
use crate::call::{Call, limited};

impl Primitives<'_> {
    /// Sets each element of `output` to `value`.
    pub fn fill<'v, T: Data>(self, output: impl Into<ViewMut<'v, T>>, value: T) -> Result<()> {
        let limit = self.call.limit(&mut self.scratch.absent)?;
        self.call.fill(output.into(), value, limit)
    }
}

impl Call<'_> {
    fn fill<T: Data>(&self, output: ViewMut<T>, value: T, limit: View<u32>) -> Result<()> {
        launch!(self.stream, Fill::<T>, self.auto_grid(), (output, value, limit)).map(drop)
    }

    /// Zeroes all of `counters`, whatever `limit` holds.
    pub(crate) fn clear<T: Data + Default>(&self, counters: ViewMut<T>, limit: View<u32>) -> Result<()> {
        self.fill(counters, T::default(), limit.slice(0..0)?)
    }
}

pub(crate) struct Fill<T>(PhantomData<T>);

#[kernel]
impl<T: Data> Kernel for Fill<T> {
    fn thread(t: Thread, output: Out<T>, value: T, limit: &[u32]) {
        let len = limited(output.len(), limit);
        for (_, element) in t.own(output.prefix(len)) {
            *element = value;
        }
    }
}
