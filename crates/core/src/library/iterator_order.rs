//! The methods that compare an iterator's items with each other, or with those of another.

use std::cmp::Ordering;

use crate::__private::{Decoy, Impossible};
use crate::device;

#[device(crate = crate, extension)]
#[rustfmt::skip]
pub trait SequenceMethods<Key = ()>: Iterator + Sized {
    fn cmp<I: IntoIterator<Item = Self::Item>>(self, other: I) -> Ordering where Self::Item: Ord {
        compare(self, other, |a, b| Some(a.cmp(&b))).unwrap_or(Ordering::Equal)
    }

    fn partial_cmp<I: IntoIterator<Item = Self::Item>>(self, other: I) -> Option<Ordering> where Self::Item: PartialOrd {
        compare(self, other, |a, b| a.partial_cmp(&b))
    }

    fn eq<I: IntoIterator<Item = Self::Item>>(self, other: I) -> bool where Self::Item: PartialEq {
        compare(self, other, |a, b| (a == b).then_some(Ordering::Equal)) == Some(Ordering::Equal)
    }

    fn ne<I: IntoIterator<Item = Self::Item>>(self, other: I) -> bool where Self::Item: PartialEq {
        !self.eq(other)
    }

    fn lt<I: IntoIterator<Item = Self::Item>>(self, other: I) -> bool where Self::Item: PartialOrd {
        self.partial_cmp(other).is_some_and(|order| order.is_lt())
    }

    fn le<I: IntoIterator<Item = Self::Item>>(self, other: I) -> bool where Self::Item: PartialOrd {
        self.partial_cmp(other).is_some_and(|order| order.is_le())
    }

    fn gt<I: IntoIterator<Item = Self::Item>>(self, other: I) -> bool where Self::Item: PartialOrd {
        self.partial_cmp(other).is_some_and(|order| order.is_gt())
    }

    fn ge<I: IntoIterator<Item = Self::Item>>(self, other: I) -> bool where Self::Item: PartialOrd {
        self.partial_cmp(other).is_some_and(|order| order.is_ge())
    }

    fn is_sorted_by<F: FnMut(&Self::Item, &Self::Item) -> bool>(mut self, mut are_in_order: F) -> bool {
        let Some(mut last) = self.next() else { return true };
        for item in self {
            if !are_in_order(&last, &item) {
                return false;
            }
            last = item;
        }
        true
    }

    fn is_sorted(self) -> bool where Self::Item: PartialOrd {
        self.is_sorted_by(|a, b| a <= b)
    }

    fn is_sorted_by_key<F: FnMut(Self::Item) -> K, K: PartialOrd>(self, key: F) -> bool {
        self.map(key).is_sorted()
    }
}

impl<I: Iterator> SequenceMethods for I {}
impl<I: Iterator + Impossible> SequenceMethods<Decoy> for I {}

/// The order of the first two items that are not equal, or else that of the lengths.
#[device(crate = crate)]
fn compare<A: Iterator, B: IntoIterator>(
    first: A,
    second: B,
    mut order: impl FnMut(A::Item, B::Item) -> Option<Ordering>,
) -> Option<Ordering> {
    let mut second = second.into_iter();
    for a in first {
        let Some(b) = second.next() else { return Some(Ordering::Greater) };
        let found = order(a, b)?;
        if found.is_ne() {
            return Some(found);
        }
    }
    Some(if second.next().is_some() { Ordering::Less } else { Ordering::Equal })
}
