//! The methods of ranges, and the state that iteration leaves them in.

use crate::input::Step;

on_both_sides! {
    /// Takes items from one end or the other.
    pub fn consume<I: DoubleEndedIterator<Item: crate::log::Digest>>(range: &mut I, steps: &[Step], log: &crate::log::Log) {
        for step in steps {
            let item = match step.kind % 4 {
                0 => range.next(),
                1 => range.next_back(),
                2 => range.nth(step.count),
                _ => range.nth_back(step.count),
            };
            crate::log::note(log, item);
        }
    }
}

suite! {
    fn exclusive(x, log) {
        let mut range = x.low..x.high;
        consume(&mut range, &x.steps[..x.len / 2], log);
    }
    contains { (range.contains(&x.low.wrapping_add(2)), (x.a.f32..x.b.f32).contains(&x.c.f32)) }
    is_empty { (range.is_empty(), (x.a.f32..x.b.f32).is_empty()) }
    clone { (range.clone().last(), range.len()) }
    ends { (range.start, range.end) }
    signed { let mut range = x.a.i8..x.b.i8; consume(&mut range, &x.steps, log); (range.start, range.end) }
    wide { let mut range = x.a.i64..x.b.i64; consume(&mut range, &x.steps, log); (range.start, range.end) }
    unbounded { let mut range = x.a.u32 as u64..; (range.nth(x.len), (range.next(), range.start)) }
}

suite! {
    fn inclusive(x, log) {
        let mut range = x.low..=x.high;
        consume(&mut range, &x.steps[..x.len / 2], log);
    }
    start { *range.start() }
    end { *range.end() }
    contains { (range.contains(&x.high), (x.a.f32..=x.b.f32).contains(&x.c.f32)) }
    is_empty { (range.is_empty(), (x.a.f32..=x.b.f32).is_empty()) }
    clone { (range.clone().last(), range.len()) }
    new { std::ops::RangeInclusive::new(x.low, x.high).last() }
    into_inner { range.into_inner() }
    equality { (range == (x.low..=x.high), (x.low..x.high) != (x.low..9)) }
    as_an_index { let mut range = x.len / 3..=x.len; consume(&mut range, &x.steps[..2], log); x.items.get(range) }
    signed { let mut range = x.a.i8..=x.b.i8; consume(&mut range, &x.steps, log); (*range.start(), *range.end()) }
    wide { let mut range = x.a.u64..=x.b.u64; consume(&mut range, &x.steps, log); (*range.start(), *range.end()) }
    whole { let mut range = i64::MIN..=i64::MAX; consume(&mut range, &x.steps, log); (*range.start(), *range.end()) }
}
