//! Slices, arrays and cells.

use std::cell::Cell;
use std::cmp::Ordering;
use std::slice::{self, SliceIndex};

use super::intrinsics::{in_bounds, same};
use super::range::Start;
use super::walk;
use crate::{Data, device};

#[device(crate = crate, extension)]
impl<T> SliceMethods<T> for [T] {
    #[builtin(Len)]
    fn len(&self) -> usize {
        self.len()
    }
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[on_gpu(if in_bounds(self, &index) { Some(&self[index]) } else { None })]
    fn get<I: SliceIndex<[T]>>(&self, index: I) -> Option<&I::Output> {
        self.get(index)
    }
    #[on_gpu(self.get(index))]
    fn get_mut<I: SliceIndex<[T]>>(&mut self, index: I) -> Option<&mut I::Output> {
        self.get_mut(index)
    }

    fn first(&self) -> Option<&T> {
        if let [first, ..] = self { Some(first) } else { None }
    }
    fn first_mut(&mut self) -> Option<&mut T> {
        if let [first, ..] = self { Some(first) } else { None }
    }
    fn last(&self) -> Option<&T> {
        if let [.., last] = self { Some(last) } else { None }
    }
    fn last_mut(&mut self) -> Option<&mut T> {
        if let [.., last] = self { Some(last) } else { None }
    }

    #[on_gpu(walk::iterate_slice(same(self)))]
    fn iter(&self) -> slice::Iter<'_, T> {
        self.iter()
    }
    #[on_gpu(self.iter())]
    fn iter_mut(&mut self) -> slice::IterMut<'_, T> {
        self.iter_mut()
    }

    #[track_caller]
    #[on_gpu({
        let first = self[a];
        self[a] = self[b];
        self[b] = first;
    })]
    fn swap(&mut self, a: usize, b: usize) {
        self.swap(a, b)
    }

    fn reverse(&mut self) {
        for index in 0..self.len() / 2 {
            self.swap(index, self.len() - 1 - index);
        }
    }

    fn fill(&mut self, value: T)
    where
        T: Copy,
    {
        for item in self {
            *item = value;
        }
    }

    #[track_caller]
    fn copy_from_slice(&mut self, source: &[T])
    where
        T: Copy,
    {
        assert_eq!(self.len(), source.len(), "the slices differ in length");
        for (item, value) in self.iter_mut().zip(source) {
            *item = *value;
        }
    }

    #[track_caller]
    fn clone_from_slice(&mut self, source: &[T])
    where
        T: Copy,
    {
        self.copy_from_slice(source)
    }

    #[track_caller]
    fn swap_with_slice(&mut self, other: &mut [T]) {
        assert_eq!(self.len(), other.len(), "the slices differ in length");
        for (own, other) in self.iter_mut().zip(other) {
            std::mem::swap(own, other);
        }
    }

    #[track_caller]
    fn copy_within<R: SliceIndex<[T], Output = [T]> + Start>(&mut self, source: R, to: usize)
    where
        T: Copy,
    {
        let from = source.first_index();
        let len = self[source].len();
        let _ = &self[to..][..len];
        for step in 0..len {
            let at = if to < from { step } else { len - 1 - step };
            self[to + at] = self[from + at];
        }
    }

    fn fill_with<F: FnMut() -> T>(&mut self, mut make: F) {
        for item in self {
            *item = make();
        }
    }

    #[track_caller]
    fn rotate_left(&mut self, by: usize) {
        self[..by].reverse();
        self[by..].reverse();
        self.reverse();
    }

    #[track_caller]
    fn rotate_right(&mut self, by: usize) {
        let kept = self[by..].len();
        self.rotate_left(kept);
    }

    fn starts_with(&self, start: &[T]) -> bool
    where
        T: PartialEq,
    {
        start.len() <= self.len() && *start == self[..start.len()]
    }

    fn ends_with(&self, end: &[T]) -> bool
    where
        T: PartialEq,
    {
        end.len() <= self.len() && *end == self[self.len() - end.len()..]
    }

    fn strip_prefix(&self, start: &[T]) -> Option<&[T]>
    where
        T: PartialEq,
    {
        if self.starts_with(start) { Some(&self[start.len()..]) } else { None }
    }

    fn strip_suffix(&self, end: &[T]) -> Option<&[T]>
    where
        T: PartialEq,
    {
        if self.ends_with(end) { Some(&self[..self.len() - end.len()]) } else { None }
    }

    fn is_sorted(&self) -> bool
    where
        T: PartialOrd,
    {
        self.iter().is_sorted()
    }

    fn is_sorted_by<F: FnMut(&T, &T) -> bool>(&self, mut are_in_order: F) -> bool {
        self.iter().is_sorted_by(|a, b| are_in_order(*a, *b))
    }

    fn is_sorted_by_key<F: FnMut(&T) -> K, K: PartialOrd>(&self, mut key: F) -> bool {
        self.iter().is_sorted_by_key(|item| key(item))
    }

    fn contains(&self, value: &T) -> bool
    where
        T: PartialEq,
    {
        self.iter().any(|item| item == value)
    }

    fn partition_point(&self, mut is_before: impl FnMut(&T) -> bool) -> usize {
        let Some(index) = narrow(self, |item| is_before(item)) else { return 0 };
        index + is_before(&self[index]) as usize
    }

    fn binary_search_by(&self, mut order: impl FnMut(&T) -> Ordering) -> Result<usize, usize> {
        let Some(index) = narrow(self, |item| order(item).is_le()) else { return Err(0) };
        match order(&self[index]) {
            Ordering::Less => Err(index + 1),
            Ordering::Equal => Ok(index),
            Ordering::Greater => Err(index),
        }
    }

    fn binary_search(&self, value: &T) -> Result<usize, usize>
    where
        T: Ord,
    {
        self.binary_search_by(|item| item.cmp(value))
    }

    fn binary_search_by_key<K: Ord, F: FnMut(&T) -> K>(
        &self,
        wanted: &K,
        mut key: F,
    ) -> Result<usize, usize> {
        self.binary_search_by(|item| key(item).cmp(wanted))
    }

    fn sort_by(&mut self, mut order: impl FnMut(&T, &T) -> Ordering) {
        insertion_sort(self, |a, b| order(a, b).is_lt())
    }
    fn sort(&mut self)
    where
        T: Ord,
    {
        insertion_sort(self, |a, b| a < b)
    }
    fn sort_unstable(&mut self)
    where
        T: Ord,
    {
        self.sort()
    }
    fn sort_unstable_by(&mut self, order: impl FnMut(&T, &T) -> Ordering) {
        self.sort_by(order)
    }
    fn sort_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, mut key: F) {
        insertion_sort(self, |a, b| key(a) < key(b))
    }
    fn sort_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, key: F) {
        self.sort_by_key(key)
    }

    #[track_caller]
    fn select_nth_unstable(&mut self, index: usize) -> (&mut [T], &mut T, &mut [T])
    where
        T: Ord,
    {
        self.sort();
        around(self, index)
    }
    #[track_caller]
    fn select_nth_unstable_by<F: FnMut(&T, &T) -> Ordering>(
        &mut self,
        index: usize,
        order: F,
    ) -> (&mut [T], &mut T, &mut [T]) {
        self.sort_by(order);
        around(self, index)
    }
    #[track_caller]
    fn select_nth_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(
        &mut self,
        index: usize,
        key: F,
    ) -> (&mut [T], &mut T, &mut [T]) {
        self.sort_by_key(key);
        around(self, index)
    }
}

#[device(crate = crate)]
#[track_caller]
fn around<T>(items: &mut [T], index: usize) -> (&mut [T], &mut T, &mut [T]) {
    let (before, rest) = items.split_at_mut(index);
    let (own, after) = rest.split_at_mut(1);
    (before, &mut own[0], after)
}

/// The last item that passes a test, or else the first of all. It asks about the same items as the standard search, so
/// it also finds the same one among equal or unsorted items.
#[device(crate = crate)]
fn narrow<T>(items: &[T], mut passes: impl FnMut(&T) -> bool) -> Option<usize> {
    let mut first = 0;
    let mut count = items.len();
    while count > 1 {
        let half = count / 2;
        if passes(&items[first + half]) {
            first += half;
        }
        count -= half;
    }
    (count == 1).then_some(first)
}

/// A stable sort for the few items that one thread holds.
#[device(crate = crate)]
fn insertion_sort<T>(items: &mut [T], mut is_less: impl FnMut(&T, &T) -> bool) {
    for end in 1..items.len() {
        let mut index = end;
        while index > 0 && is_less(&items[index], &items[index - 1]) {
            items.swap(index, index - 1);
            index -= 1;
        }
    }
}

#[device(crate = crate, extension)]
impl<T, const N: usize> ArrayMethods<T, N> for [T; N] {
    fn as_slice(&self) -> &[T] {
        self
    }
    fn as_mut_slice(&mut self) -> &mut [T] {
        self
    }

    #[on_gpu(std::array::from_fn::<&T, N, _>(|index| &self[index]))]
    fn each_ref(&self) -> [&T; N] {
        self.each_ref()
    }
    #[on_gpu(self.each_ref())]
    fn each_mut(&mut self) -> [&mut T; N] {
        self.each_mut()
    }

    #[on_gpu(std::array::from_fn::<U, N, _>(|index| f(self[index])))]
    fn map<F: FnMut(T) -> U, U>(self, f: F) -> [U; N] {
        self.map(f)
    }
}

#[device(crate = crate, extension)]
impl<T: Data> CellMethods<T> for Cell<T> {
    #[builtin(Load)]
    fn get(&self) -> T {
        self.get()
    }
    #[builtin(Store)]
    fn set(&self, value: T) {
        self.set(value)
    }

    fn replace(&self, value: T) -> T {
        let old = self.get();
        self.set(value);
        old
    }

    fn update(&self, change: impl FnOnce(T) -> T) {
        self.set(change(self.get()))
    }
}
