//! Iterator methods. Adaptors are the standard ones on the CPU, and those of `walk` on GPUs.
//!
//! Consumers are loops over `next` on every backend, so that the CPU inlines them into the kernel.

use std::cmp::Ordering;
use std::iter;

use super::intrinsics::{any, into_iter, same};
use super::walk::{
    self, Chain, Cycle, Enumerate, FilterMap, Flatten, Fuse, Inspect, Map, MapWhile, Peekable, Restartable,
    Rev, Skip, StepBy, Take, TakeWhile,
};
use crate::__private::{Decoy, Impossible};
use crate::device;

#[device(crate = crate, extension)]
pub trait IteratorMethods<Key = ()>: Iterator + Sized {
    #[builtin(Next)]
    fn next(&mut self) -> Option<Self::Item> {
        Iterator::next(self)
    }
    #[builtin(NextBack)]
    fn next_back(&mut self) -> Option<Self::Item>
    where
        Self: DoubleEndedIterator,
    {
        DoubleEndedIterator::next_back(self)
    }
    #[on_gpu(walk::nth(same(self), n))]
    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        Iterator::nth(self, n)
    }
    #[on_gpu(walk::nth_back(same(self), n))]
    fn nth_back(&mut self, n: usize) -> Option<Self::Item>
    where
        Self: DoubleEndedIterator,
    {
        DoubleEndedIterator::nth_back(self, n)
    }
    fn by_ref(&mut self) -> &mut Self {
        self
    }

    #[on_gpu(Map { inner: any(self), f: any(f), is_pure: false })]
    fn map<B, F: FnMut(Self::Item) -> B>(self, f: F) -> iter::Map<Self, F> {
        Iterator::map(self, f)
    }
    #[on_gpu(Map { inner: any(self), f: any(|item: &T| *item), is_pure: true })]
    fn copied<'a, T: Copy + 'a>(self) -> iter::Copied<Self>
    where
        Self: Iterator<Item = &'a T>,
    {
        Iterator::copied(self)
    }
    #[on_gpu(self.map(|item| *item))]
    fn cloned<'a, T: Copy + 'a>(self) -> iter::Cloned<Self>
    where
        Self: Iterator<Item = &'a T>,
    {
        Iterator::cloned(self)
    }
    #[on_gpu(FilterMap { inner: any(self), f: any(f) })]
    fn filter_map<B, F: FnMut(Self::Item) -> Option<B>>(self, f: F) -> iter::FilterMap<Self, F> {
        Iterator::filter_map(self, f)
    }
    #[on_gpu(self.filter_map(move |item| test(&item).then_some(item)))]
    fn filter<P: FnMut(&Self::Item) -> bool>(self, test: P) -> iter::Filter<Self, P> {
        Iterator::filter(self, test)
    }
    #[on_gpu(MapWhile { inner: any(self), f: any(f) })]
    fn map_while<B, F: FnMut(Self::Item) -> Option<B>>(self, f: F) -> iter::MapWhile<Self, F> {
        Iterator::map_while(self, f)
    }
    #[on_gpu(TakeWhile { inner: any(self), test: any(test), is_done: false })]
    fn take_while<P: FnMut(&Self::Item) -> bool>(self, test: P) -> iter::TakeWhile<Self, P> {
        Iterator::take_while(self, test)
    }
    #[on_gpu({ let mut skipping = true; self.filter(move |item| { skipping = skipping && test(item); !skipping }) })]
    fn skip_while<P: FnMut(&Self::Item) -> bool>(self, test: P) -> iter::SkipWhile<Self, P> {
        Iterator::skip_while(self, test)
    }
    #[on_gpu(Rev { inner: any(self) })]
    fn rev(self) -> iter::Rev<Self>
    where
        Self: DoubleEndedIterator,
    {
        Iterator::rev(self)
    }
    #[on_gpu(Enumerate { inner: any(self), count: 0 })]
    fn enumerate(self) -> iter::Enumerate<Self> {
        Iterator::enumerate(self)
    }
    #[on_gpu(walk::pair_up(any(self), into_iter(other)))]
    fn zip<U: IntoIterator>(self, other: U) -> iter::Zip<Self, U::IntoIter> {
        Iterator::zip(self, other)
    }
    #[on_gpu(Chain { a: any(self), b: into_iter(other), a_is_done: false, b_is_done: false })]
    fn chain<U: IntoIterator<Item = Self::Item>>(self, other: U) -> iter::Chain<Self, U::IntoIter> {
        Iterator::chain(self, other)
    }
    #[on_gpu(Take { inner: any(self), left: count })]
    fn take(self, count: usize) -> iter::Take<Self> {
        Iterator::take(self, count)
    }
    #[on_gpu(Skip { inner: any(self), count })]
    fn skip(self, count: usize) -> iter::Skip<Self> {
        Iterator::skip(self, count)
    }
    #[on_gpu(Flatten { outer: any(self), outer_is_done: false, front: None, back: None })]
    fn flatten(self) -> iter::Flatten<Self>
    where
        Self::Item: IntoIterator,
    {
        Iterator::flatten(self)
    }
    #[on_gpu(self.map(f).flatten())]
    fn flat_map<U: IntoIterator, F: FnMut(Self::Item) -> U>(self, f: F) -> iter::FlatMap<Self, U, F> {
        Iterator::flat_map(self, f)
    }

    #[on_gpu({ let mut state = start; self.map_while(move |item| f(&mut state, item)) })]
    fn scan<S, B, F: FnMut(&mut S, Self::Item) -> Option<B>>(self, start: S, f: F) -> iter::Scan<Self, S, F> {
        Iterator::scan(self, start, f)
    }
    #[on_gpu(Inspect { inner: any(self), f: any(f) })]
    fn inspect<F: FnMut(&Self::Item)>(self, f: F) -> iter::Inspect<Self, F> {
        Iterator::inspect(self, f)
    }
    #[on_gpu(Fuse { inner: any(self), is_done: false })]
    fn fuse(self) -> iter::Fuse<Self> {
        Iterator::fuse(self)
    }
    #[on_gpu(Peekable { inner: any(self), peeked: None, has_peeked: false })]
    fn peekable(self) -> iter::Peekable<Self> {
        Iterator::peekable(self)
    }
    #[on_gpu({ let start = any(self); Cycle { start, inner: start } })]
    fn cycle(self) -> iter::Cycle<Self>
    where
        Self: Restartable,
    {
        Iterator::cycle(self)
    }

    #[track_caller]
    #[on_gpu({
        if step == 0 {
            panic!("the step must not be zero");
        }
        StepBy { inner: any(self), step, has_started: false }
    })]
    fn step_by(self, step: usize) -> iter::StepBy<Self> {
        assert!(step != 0, "the step must not be zero");
        Iterator::step_by(self, step)
    }

    fn fold<B, F: FnMut(B, Self::Item) -> B>(self, start: B, mut f: F) -> B {
        let mut folded = start;
        for item in self {
            folded = f(folded, item);
        }
        folded
    }

    fn find_map<B, F: FnMut(Self::Item) -> Option<B>>(&mut self, mut f: F) -> Option<B> {
        for item in self {
            if let found @ Some(_) = f(item) {
                return found;
            }
        }
        None
    }

    fn reduce<F: FnMut(Self::Item, Self::Item) -> Self::Item>(mut self, f: F) -> Option<Self::Item> {
        let first = self.next()?;
        Some(self.fold(first, f))
    }

    fn for_each<F: FnMut(Self::Item)>(self, mut f: F) {
        self.fold((), |(), item| f(item))
    }
    fn count(self) -> usize {
        match pure_len(&self) {
            Some(len) => len,
            None => self.fold(0, |count, _| count + 1),
        }
    }
    fn last(mut self) -> Option<Self::Item> {
        match pure_len(&self) {
            Some(len) => self.nth(len.checked_sub(1)?),
            None => self.reduce(|_, item| item),
        }
    }
    fn find<P: FnMut(&Self::Item) -> bool>(&mut self, mut test: P) -> Option<Self::Item> {
        self.find_map(|item| test(&item).then_some(item))
    }
    fn position<P: FnMut(Self::Item) -> bool>(&mut self, mut test: P) -> Option<usize> {
        self.enumerate().find_map(|(index, item)| test(item).then_some(index))
    }
    fn rfold<B, F: FnMut(B, Self::Item) -> B>(self, start: B, f: F) -> B
    where
        Self: DoubleEndedIterator,
    {
        self.rev().fold(start, f)
    }
    fn rfind<P: FnMut(&Self::Item) -> bool>(&mut self, test: P) -> Option<Self::Item>
    where
        Self: DoubleEndedIterator,
    {
        self.rev().find(test)
    }
    fn rposition<P: FnMut(Self::Item) -> bool>(&mut self, test: P) -> Option<usize>
    where
        Self: DoubleEndedIterator + ExactSizeIterator,
    {
        let len = self.len();
        Some(len - 1 - self.rev().position(test)?)
    }
    fn any<P: FnMut(Self::Item) -> bool>(&mut self, mut test: P) -> bool {
        self.find_map(|item| test(item).then_some(())).is_some()
    }
    fn all<P: FnMut(Self::Item) -> bool>(&mut self, mut test: P) -> bool {
        !self.any(|item| !test(item))
    }

    fn min_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(self, mut order: F) -> Option<Self::Item> {
        self.reduce(|best, item| if order(&best, &item).is_gt() { item } else { best })
    }
    fn max_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(self, mut order: F) -> Option<Self::Item> {
        self.reduce(|best, item| if order(&best, &item).is_gt() { best } else { item })
    }
    fn min(self) -> Option<Self::Item>
    where
        Self::Item: Ord,
    {
        self.min_by(|a, b| a.cmp(b))
    }
    fn max(self) -> Option<Self::Item>
    where
        Self::Item: Ord,
    {
        self.max_by(|a, b| a.cmp(b))
    }
    fn min_by_key<K: Ord, F: FnMut(&Self::Item) -> K>(self, mut key: F) -> Option<Self::Item> {
        Some(self.map(|item| (key(&item), item)).min_by(|a, b| a.0.cmp(&b.0))?.1)
    }
    fn max_by_key<K: Ord, F: FnMut(&Self::Item) -> K>(self, mut key: F) -> Option<Self::Item> {
        Some(self.map(|item| (key(&item), item)).max_by(|a, b| a.0.cmp(&b.0))?.1)
    }

    fn sum<S: Total<Self::Item>>(self) -> S {
        self.fold(S::zero(), |total, item| total.plus(item))
    }
    fn product<S: Total<Self::Item>>(self) -> S {
        self.fold(S::one(), |total, item| total.times(item))
    }
}

impl<I: Iterator> IteratorMethods for I {}

// With a second `impl`, rustc shows the advice where a user's method of the same name has no twin.
impl<I: Iterator + Impossible> IteratorMethods<Decoy> for I {}

/// The number of items, if nothing could tell that they were not run through. The CPU leaves that to its optimiser.
#[device(crate = crate)]
#[on_gpu({
    let reach = walk::reach(same(_iterator));
    reach.is_pure.then_some(reach.len)
})]
fn pure_len<I>(_iterator: &I) -> Option<usize> {
    None
}

#[device(crate = crate, extension)]
impl<I: ExactSizeIterator> ExactSizeMethods<I> for I {
    #[builtin(Remaining)]
    fn len(&self) -> usize {
        ExactSizeIterator::len(self)
    }
}

#[device(crate = crate, extension)]
pub trait IntoIteratorMethods: IntoIterator + Sized {
    #[builtin(IntoIter)]
    fn into_iter(self) -> Self::IntoIter {
        IntoIterator::into_iter(self)
    }
}

impl<I: IntoIterator> IntoIteratorMethods for I {}

#[device(crate = crate, extension)]
impl<I: Iterator> PeekableMethods<I> for iter::Peekable<I> {
    #[on_gpu(walk::peek(same(self)))]
    fn peek(&mut self) -> Option<&I::Item> {
        self.peek()
    }
    #[on_gpu(self.peek())]
    fn peek_mut(&mut self) -> Option<&mut I::Item> {
        self.peek_mut()
    }
    fn next_if(&mut self, test: impl FnOnce(&I::Item) -> bool) -> Option<I::Item> {
        if test(self.peek()?) { self.next() } else { None }
    }
    fn next_if_eq(&mut self, expected: &I::Item) -> Option<I::Item>
    where
        I::Item: PartialEq,
    {
        self.next_if(|item| item == expected)
    }
}

/// A number that is the sum or product of `Item`s.
#[device(crate = crate)]
pub trait Total<Item> {
    fn zero() -> Self;
    fn one() -> Self;
    fn plus(self, item: Item) -> Self;
    fn times(self, item: Item) -> Self;
}

macro_rules! totals {
    (@ $ty:ty, $item:ty, $zero:expr $(, $life:lifetime)?) => {
        #[device(crate = crate)]
        impl<$($life)?> Total<$item> for $ty {
            fn zero() -> Self { $zero }
            fn one() -> Self { 1u8 as $ty }
            fn plus(self, item: $item) -> Self { self + item }
            fn times(self, item: $item) -> Self { self * item }
        }
    };
    ($zero:expr; $($ty:ty)*) => { $(totals!(@ $ty, $ty, $zero); totals!(@ $ty, &'a $ty, $zero, 'a);)* };
}

totals!(0; u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
totals!(-0.0; f32 f64);
