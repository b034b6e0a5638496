//! The methods that take a slice apart. On a GPU, each `_mut` form is the same as the other.

use std::slice;

use super::intrinsics::{any, as_arrays, as_elements, same};
use super::walk::{self, Cut, FromFn};
use crate::device;

#[device(crate = crate, extension)]
impl<T> PartMethods<T> for [T] {
    fn split_first(&self) -> Option<(&T, &[T])> {
        if let [first, rest @ ..] = self { Some((first, rest)) } else { None }
    }
    fn split_last(&self) -> Option<(&T, &[T])> {
        if let [rest @ .., last] = self { Some((last, rest)) } else { None }
    }

    #[track_caller]
    fn split_at(&self, middle: usize) -> (&[T], &[T]) {
        (&self[..middle], &self[middle..])
    }
    #[track_caller]
    #[on_gpu(self.split_at(middle))]
    fn split_at_mut(&mut self, middle: usize) -> (&mut [T], &mut [T]) {
        let _ = &self[..middle];
        self.split_at_mut(middle)
    }

    #[track_caller]
    #[on_gpu(walk::chunks_of(same(self), size))]
    fn chunks(&self, size: usize) -> slice::Chunks<'_, T> {
        self.chunks(size)
    }
    #[track_caller]
    #[on_gpu(self.chunks(size))]
    fn chunks_mut(&mut self, size: usize) -> slice::ChunksMut<'_, T> {
        self.chunks_mut(size)
    }
    #[track_caller]
    #[on_gpu(walk::exact_chunks_of(same(self), size))]
    fn chunks_exact(&self, size: usize) -> slice::ChunksExact<'_, T> {
        self.chunks_exact(size)
    }
    #[track_caller]
    #[on_gpu(self.chunks_exact(size))]
    fn chunks_exact_mut(&mut self, size: usize) -> slice::ChunksExactMut<'_, T> {
        self.chunks_exact_mut(size)
    }
    #[track_caller]
    #[on_gpu(walk::windows_of(same(self), size))]
    fn windows(&self, size: usize) -> slice::Windows<'_, T> {
        self.windows(size)
    }

    fn split_first_mut(&mut self) -> Option<(&mut T, &mut [T])> {
        if let [first, rest @ ..] = self { Some((first, rest)) } else { None }
    }
    fn split_last_mut(&mut self) -> Option<(&mut T, &mut [T])> {
        if let [rest @ .., last] = self { Some((last, rest)) } else { None }
    }

    fn split_at_checked(&self, middle: usize) -> Option<(&[T], &[T])> {
        if middle <= self.len() { Some(self.split_at(middle)) } else { None }
    }
    #[on_gpu(self.split_at_checked(middle))]
    fn split_at_mut_checked(&mut self, middle: usize) -> Option<(&mut [T], &mut [T])> {
        self.split_at_mut_checked(middle)
    }

    #[on_gpu(if N <= self.len() { Some(&as_arrays::<T, [T; N]>(self, N, 1)[0]) } else { None })]
    fn first_chunk<const N: usize>(&self) -> Option<&[T; N]> {
        self.first_chunk()
    }
    #[on_gpu(self.first_chunk::<N>())]
    fn first_chunk_mut<const N: usize>(&mut self) -> Option<&mut [T; N]> {
        self.first_chunk_mut()
    }

    fn last_chunk<const N: usize>(&self) -> Option<&[T; N]> {
        self[self.len().checked_sub(N)?..].first_chunk::<N>()
    }
    #[on_gpu(self.last_chunk::<N>())]
    fn last_chunk_mut<const N: usize>(&mut self) -> Option<&mut [T; N]> {
        self.last_chunk_mut()
    }

    fn split_first_chunk<const N: usize>(&self) -> Option<(&[T; N], &[T])> {
        Some((self.first_chunk::<N>()?, &self[N..]))
    }
    #[on_gpu(self.split_first_chunk::<N>())]
    fn split_first_chunk_mut<const N: usize>(&mut self) -> Option<(&mut [T; N], &mut [T])> {
        self.split_first_chunk_mut()
    }

    fn split_last_chunk<const N: usize>(&self) -> Option<(&[T], &[T; N])> {
        let last = self.last_chunk::<N>()?;
        Some((&self[..self.len() - N], last))
    }
    #[on_gpu(self.split_last_chunk::<N>())]
    fn split_last_chunk_mut<const N: usize>(&mut self) -> Option<(&mut [T], &mut [T; N])> {
        self.split_last_chunk_mut()
    }

    #[track_caller]
    #[on_gpu((as_arrays::<T, [T; N]>(self, N, self.len() / N), &self[self.len() / N * N..]))]
    fn as_chunks<const N: usize>(&self) -> (&[[T; N]], &[T]) {
        self.as_chunks()
    }
    #[track_caller]
    #[on_gpu(self.as_chunks::<N>())]
    fn as_chunks_mut<const N: usize>(&mut self) -> (&mut [[T; N]], &mut [T]) {
        self.as_chunks_mut()
    }

    #[track_caller]
    fn as_rchunks<const N: usize>(&self) -> (&[T], &[[T; N]]) {
        let (rest, whole) = self.split_at(self.len() % N);
        (rest, whole.as_chunks::<N>().0)
    }
    #[track_caller]
    #[on_gpu(self.as_rchunks::<N>())]
    fn as_rchunks_mut<const N: usize>(&mut self) -> (&mut [T], &mut [[T; N]]) {
        self.as_rchunks_mut()
    }

    #[track_caller]
    #[on_gpu(self.windows(N).map(|window| &as_arrays::<T, [T; N]>(window, N, 1)[0]))]
    fn array_windows<const N: usize>(&self) -> slice::ArrayWindows<'_, T, N> {
        self.array_windows()
    }

    #[track_caller]
    #[on_gpu(walk::rchunks_of(same(self), size, false))]
    fn rchunks(&self, size: usize) -> slice::RChunks<'_, T> {
        self.rchunks(size)
    }
    #[track_caller]
    #[on_gpu(self.rchunks(size))]
    fn rchunks_mut(&mut self, size: usize) -> slice::RChunksMut<'_, T> {
        self.rchunks_mut(size)
    }

    #[track_caller]
    #[on_gpu(walk::rchunks_of(same(self), size, true))]
    fn rchunks_exact(&self, size: usize) -> slice::RChunksExact<'_, T> {
        self.rchunks_exact(size)
    }
    #[track_caller]
    #[on_gpu(self.rchunks_exact(size))]
    fn rchunks_exact_mut(&mut self, size: usize) -> slice::RChunksExactMut<'_, T> {
        self.rchunks_exact_mut(size)
    }

    #[on_gpu(walk::split_of(same(self), Cut::Between, any(move |pair: &[T]| !belong_together(&pair[0], &pair[1]))))]
    fn chunk_by<F: FnMut(&T, &T) -> bool>(&self, belong_together: F) -> slice::ChunkBy<'_, T, F> {
        self.chunk_by(belong_together)
    }
    #[on_gpu(self.chunk_by(belong_together))]
    fn chunk_by_mut<F: FnMut(&T, &T) -> bool>(&mut self, belong_together: F) -> slice::ChunkByMut<'_, T, F> {
        self.chunk_by_mut(belong_together)
    }

    #[on_gpu(walk::split_of(same(self), Cut::Around, any(move |one: &[T]| is_separator(&one[0]))))]
    fn split<F: FnMut(&T) -> bool>(&self, is_separator: F) -> slice::Split<'_, T, F> {
        self.split(is_separator)
    }
    #[on_gpu(self.split(is_separator))]
    fn split_mut<F: FnMut(&T) -> bool>(&mut self, is_separator: F) -> slice::SplitMut<'_, T, F> {
        self.split_mut(is_separator)
    }

    #[on_gpu(walk::split_of(same(self), Cut::After, any(move |one: &[T]| is_separator(&one[0]))))]
    fn split_inclusive<F: FnMut(&T) -> bool>(&self, is_separator: F) -> slice::SplitInclusive<'_, T, F> {
        self.split_inclusive(is_separator)
    }
    #[on_gpu(self.split_inclusive(is_separator))]
    fn split_inclusive_mut<F: FnMut(&T) -> bool>(
        &mut self,
        is_separator: F,
    ) -> slice::SplitInclusiveMut<'_, T, F> {
        self.split_inclusive_mut(is_separator)
    }

    #[on_gpu(self.split(is_separator).rev())]
    fn rsplit<F: FnMut(&T) -> bool>(&self, is_separator: F) -> slice::RSplit<'_, T, F> {
        self.rsplit(is_separator)
    }
    #[on_gpu(self.rsplit(is_separator))]
    fn rsplit_mut<F: FnMut(&T) -> bool>(&mut self, is_separator: F) -> slice::RSplitMut<'_, T, F> {
        self.rsplit_mut(is_separator)
    }

    #[on_gpu({
        let mut left = count;
        let mut parts = walk::split_of(same(self), Cut::Around, any(move |one: &[T]| is_separator(&one[0])));
        FromFn { f: any(move || walk::limited(&mut parts, &mut left, false)) }
    })]
    fn splitn<F: FnMut(&T) -> bool>(&self, count: usize, is_separator: F) -> slice::SplitN<'_, T, F> {
        self.splitn(count, is_separator)
    }
    #[on_gpu(self.splitn(count, is_separator))]
    fn splitn_mut<F: FnMut(&T) -> bool>(
        &mut self,
        count: usize,
        is_separator: F,
    ) -> slice::SplitNMut<'_, T, F> {
        self.splitn_mut(count, is_separator)
    }

    #[on_gpu({
        let mut left = count;
        let mut parts = walk::split_of(same(self), Cut::Around, any(move |one: &[T]| is_separator(&one[0])));
        FromFn { f: any(move || walk::limited(&mut parts, &mut left, true)) }
    })]
    fn rsplitn<F: FnMut(&T) -> bool>(&self, count: usize, is_separator: F) -> slice::RSplitN<'_, T, F> {
        self.rsplitn(count, is_separator)
    }
    #[on_gpu(self.rsplitn(count, is_separator))]
    fn rsplitn_mut<F: FnMut(&T) -> bool>(
        &mut self,
        count: usize,
        is_separator: F,
    ) -> slice::RSplitNMut<'_, T, F> {
        self.rsplitn_mut(count, is_separator)
    }
}

#[device(crate = crate, extension)]
impl<T, const N: usize> FlatteningMethods<T, N> for [[T; N]] {
    #[on_gpu(as_elements::<[T; N], T>(self, self.len() * N))]
    fn as_flattened(&self) -> &[T] {
        self.as_flattened()
    }
    #[on_gpu(self.as_flattened())]
    fn as_flattened_mut(&mut self) -> &mut [T] {
        self.as_flattened_mut()
    }
}
