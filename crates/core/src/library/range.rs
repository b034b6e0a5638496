//! Ranges: their descriptions, their methods, and how GPUs iterate over them.

use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use isokern_ir::source::{Callee, Fact, Operator};
use isokern_ir::{BinaryOp, Constant, Type};

use super::callee;
use super::intrinsics::{Any, advance, distance, same};
use super::walk::Reach;
use crate::__private::{Kind, Operand, Shape, op, record, variant};
use crate::{Value, device};

/// The fields of any range. Those that it lacks are never touched.
struct Bounds {
    start: Any,
    end: Any,
    /// Whether an inclusive range has given its last item. That is then `end`, and `start` is one above it, wrapping.
    exhausted: bool,
}

macro_rules! ranges {
    ($($range:ident { $($field:ident: $get:expr),* } $($flag:ident)? [$($operator:ident: $function:ident),*];)*) => {$(
        impl<T> Shape for $range<T> {
            fn shape() -> Type {
                <$range<Any>>::__type()
            }
        }

        impl<T: Operand<op::PartialEq>> Operand<op::PartialEq> for $range<T> {}

        impl<T: Value> Value for $range<T> {
            fn __type() -> Type {
                let fields = vec![$((stringify!($field), T::__type()),)* $((stringify!($flag), Type::BOOL))?];
                let name = concat!("core::ops::", stringify!($range));
                record::<$range<()>>(name, Kind::Struct, vec![variant("", 0, fields)], |operator| {
                    let table: &[(Operator, Callee)] = &[$((Operator::$operator, callee!($function))),*];
                    let own = table.iter().filter(|(known, _)| *known == operator).map(|&(_, f)| Fact::Callee(f));
                    let equality = (operator == Operator::Binary(BinaryOp::Eq)).then_some(Fact::Derived);
                    own.chain(equality).map(|fact| (None, fact)).collect()
                })
            }

            fn __constant(&self) -> Constant {
                let mut fields = Vec::new();
                $(fields.push((($get) as fn(&Self) -> &T)(self).__constant());)*
                $(let $flag = false; fields.push($flag.__constant());)?
                Constant::Record(0, fields)
            }
        }
    )*};
}

ranges! {
    Range { start: |r| &r.start, end: |r| &r.end } [
        Next: next, NextBack: next_back, Nth: nth, NthBack: nth_back, Remaining: len, Reach: reach, ItemAt: item_at
    ];
    RangeInclusive { start: |r| r.start(), end: |r| r.end() } exhausted [
        Next: next_inclusive, NextBack: next_back_inclusive, Nth: nth_inclusive, NthBack: nth_back_inclusive,
        Remaining: len_inclusive, Reach: reach_inclusive
    ];
    RangeFrom { start: |r| &r.start } [Next: next_unbounded, Nth: nth_unbounded];
    RangeTo { end: |r| &r.end } [];
    RangeToInclusive { end: |r| &r.end } [];
}

impl Value for RangeFull {
    fn __type() -> Type {
        record::<Self>("core::ops::RangeFull", Kind::Struct, vec![variant("", 0, Vec::new())], |_| Vec::new())
    }

    fn __constant(&self) -> Constant {
        Constant::Record(0, Vec::new())
    }
}

#[device(crate = crate)]
fn next(range: &mut Bounds) -> Option<Any> {
    if range.start < range.end { next_unbounded(range) } else { None }
}

#[device(crate = crate)]
fn next_back(range: &mut Bounds) -> Option<Any> {
    if range.start >= range.end {
        return None;
    }
    range.end = retreat(range.end, 1);
    Some(range.end)
}

#[device(crate = crate)]
fn nth(range: &mut Bounds, n: usize) -> Option<Any> {
    range.start = advance(range.start, n.min(len(range)));
    if range.start >= range.end {
        range.start = range.end;
        return None;
    }
    next_unbounded(range)
}

#[device(crate = crate)]
fn nth_back(range: &mut Bounds, n: usize) -> Option<Any> {
    if n >= len(range) {
        range.end = range.start;
        return None;
    }
    range.end = retreat(range.end, n + 1);
    Some(range.end)
}

#[device(crate = crate)]
fn len(range: &Bounds) -> usize {
    if range.start < range.end { distance(range.start, range.end) } else { 0 }
}

#[device(crate = crate)]
fn reach(range: &Bounds) -> Reach {
    Reach::direct(len(range))
}

#[device(crate = crate)]
fn item_at(range: &mut Bounds, index: usize) -> Any {
    advance(range.start, index)
}

#[device(crate = crate)]
fn retreat(value: Any, by: usize) -> Any {
    advance(value, by.wrapping_neg())
}

#[device(crate = crate)]
fn next_unbounded(range: &mut Bounds) -> Option<Any> {
    let item = range.start;
    range.start = advance(item, 1);
    Some(item)
}

#[device(crate = crate)]
fn nth_unbounded(range: &mut Bounds, n: usize) -> Option<Any> {
    range.start = advance(range.start, n);
    next_unbounded(range)
}

#[device(crate = crate)]
fn is_spent(range: &Bounds) -> bool {
    range.exhausted || range.start > range.end
}

/// Ends an inclusive range at this item.
#[device(crate = crate)]
fn exhaust(range: &mut Bounds, last: Any) {
    range.start = advance(last, 1);
    range.end = last;
    range.exhausted = true;
}

#[device(crate = crate)]
fn next_inclusive(range: &mut Bounds) -> Option<Any> {
    if is_spent(range) {
        return None;
    }
    range.exhausted = range.start == range.end;
    next_unbounded(range)
}

#[device(crate = crate)]
fn next_back_inclusive(range: &mut Bounds) -> Option<Any> {
    if is_spent(range) {
        return None;
    }
    let item = range.end;
    if item == range.start {
        exhaust(range, item);
    } else {
        range.end = retreat(item, 1);
    }
    Some(item)
}

#[device(crate = crate)]
fn nth_inclusive(range: &mut Bounds, n: usize) -> Option<Any> {
    if is_spent(range) {
        return None;
    }
    if n > len(range) {
        let last = range.end;
        exhaust(range, last);
        return None;
    }
    range.start = advance(range.start, n);
    next_inclusive(range)
}

#[device(crate = crate)]
fn nth_back_inclusive(range: &mut Bounds, n: usize) -> Option<Any> {
    if is_spent(range) {
        return None;
    }
    if n > len(range) {
        let last = range.start;
        exhaust(range, last);
        return None;
    }
    range.end = retreat(range.end, n);
    next_back_inclusive(range)
}

#[device(crate = crate)]
fn len_inclusive(range: &Bounds) -> usize {
    if is_spent(range) { 0 } else { len(range) + 1 }
}

/// The length of a range over all 64 bits does not fit.
#[device(crate = crate)]
fn reach_inclusive(range: &Bounds) -> Reach {
    Reach::in_order(len_inclusive(range), len(range) < usize::MAX)
}

#[device(crate = crate, extension)]
impl<T: PartialOrd + Copy> RangeMethods<T> for Range<T> {
    fn contains(&self, item: &T) -> bool {
        self.start <= *item && *item < self.end
    }
    fn is_empty(&self) -> bool {
        !(self.start < self.end)
    }
    fn clone(&self) -> Range<T> {
        self.start..self.end
    }
}

#[device(crate = crate, extension)]
impl<T: PartialOrd + Copy> InclusiveMethods<T> for RangeInclusive<T> {
    #[on_gpu({
        let bounds: &Bounds = same(self);
        if bounds.exhausted { &bounds.end } else { &bounds.start }
    })]
    fn start(&self) -> &T {
        self.start()
    }
    #[on_gpu(&same::<_, &Bounds>(self).end)]
    fn end(&self) -> &T {
        self.end()
    }
    #[on_gpu(same::<_, &Bounds>(self).exhausted || !(self.start() <= self.end()))]
    fn is_empty(&self) -> bool {
        self.is_empty()
    }
    fn contains(&self, item: &T) -> bool {
        !self.is_empty() && self.start() <= item && item <= self.end()
    }
    fn new(start: T, end: T) -> RangeInclusive<T> {
        start..=end
    }
    fn into_inner(self) -> (T, T) {
        (*self.start(), *self.end())
    }
    #[on_gpu(*self)]
    fn clone(&self) -> RangeInclusive<T> {
        Clone::clone(self)
    }
}

/// A range of indices.
#[device(crate = crate)]
pub trait Start {
    fn first_index(&self) -> usize;
}

macro_rules! starts {
    ($($range:ty, |$this:pat_param| $start:expr;)*) => {$(
        #[device(crate = crate)]
        impl Start for $range {
            fn first_index(&self) -> usize {
                let $this = self;
                $start
            }
        }
    )*};
}

starts! {
    Range<usize>, |range| range.start;
    RangeFrom<usize>, |range| range.start;
    RangeInclusive<usize>, |range| *range.start();
    RangeTo<usize>, |_| 0;
    RangeToInclusive<usize>, |_| 0;
    RangeFull, |_| 0;
}
