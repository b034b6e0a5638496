//! Each method of iterators on its own. `stacks` combines them.

use std::ops::ControlFlow;

use crate::log::{Digest, Log, note};

on_both_sides! {
    pub fn drain<I: Iterator<Item: Digest>>(items: I, log: &Log) {
        for item in items {
            note(log, item);
        }
    }
}

suite! {
    fn adaptors(x, log) {
        let v = &x.items[..x.len];
        let n = x.counts[0];
    }
    into_iter { drain(x.items.into_iter(), log); drain(v.into_iter(), log) }
    by_ref { let mut it = v.iter(); drain(it.by_ref().take(n), log); it.len() }
    map { drain(v.iter().map(|item| probe(log, 1, item)), log) }
    copied { drain(v.iter().copied(), log) }
    cloned { drain(v.iter().cloned(), log) }
    filter { drain(v.iter().filter(|item| probe(log, 1, item) % 2 == 0), log) }
    filter_map { drain(v.iter().filter_map(|item| (probe(log, 1, item) % 3).checked_sub(1)), log) }
    map_while {
        let mut it = v.iter().map_while(|item| (probe(log, 1, item) % 3).checked_sub(1));
        drain(&mut it, log);
        drain(it, log)
    }
    take_while {
        let mut it = v.iter().take_while(|item| probe(log, 1, item) % 3 != 0);
        drain(&mut it, log);
        drain(it, log)
    }
    skip_while { drain(v.iter().skip_while(|item| probe(log, 1, item) % 3 != 0), log) }
    rev { drain(v.iter().rev(), log) }
    enumerate { drain(v.iter().enumerate(), log); v.iter().enumerate().nth_back(n) }
    zip { drain((0..x.len + 1).map(|at| v[at]).zip(v), log); drain(v.iter().zip(1..), log) }
    chain { drain(v.iter().chain(&x.items), log) }
    take { drain(v.iter().take(n), log) }
    skip { drain(v.iter().skip(n), log) }
    step_by { drain(v.iter().step_by(n), log) }
    flatten { drain(v.chunks(3).rev().flatten(), log); [[1, 2], [3, x.a.u8]].into_iter().flatten().nth_back(n) }
    flat_map { drain(v.iter().flat_map(|&item| 0..item).rev(), log) }
    scan { drain(v.iter().scan(1, |state, item| { *state = probe(log, *state % 9, item); (*state % 5).checked_sub(1) }), log) }
    inspect { let mut it = v.iter().inspect(|item| note(log, item)); ((it.nth(n), it.next_back()), it.len()) }
    fuse {
        let mut it = v.iter().map_while(|item| (probe(log, 1, item) % 3).checked_sub(1)).fuse();
        drain(&mut it, log);
        (it.next(), v.iter().fuse().nth_back(n))
    }
    cycle { drain(v.iter().skip(n).cycle().take(11), log); (1..x.len).rev().cycle().nth(n % 20) }
    peekable { let mut it = v.iter().peekable(); if x.a.bool { it.peek(); } ((it.next_back(), it.len()), (it.nth(n), it.next())) }
    peek { let mut it = v.iter().map(|item| probe(log, 1, item)).peekable(); note(log, it.peek()); note(log, it.peek()); drain(it, log) }
    peek_mut { let mut it = v.iter().copied().peekable(); if let Some(item) = it.peek_mut() { *item = 9; } drain(it, log) }
    next_if { let mut it = v.iter().peekable(); (it.next_if(|item| probe(log, 1, item) % 2 == 0), it.next()) }
    next_if_eq { let mut it = v.iter().peekable(); (it.next_if_eq(&&1), it.next()) }
}

suite! {
    fn sources(x, log) {
        let n = x.counts[0] % 20;
    }
    once { drain(std::iter::once(x.a.u8).chain(x.low..x.high).rev(), log) }
    empty { drain(std::iter::empty().chain(x.low..x.high), log); std::iter::empty::<i8>().len() }
    repeat { drain(std::iter::repeat(x.a.i16).take(n), log); std::iter::repeat(x.b.u8).nth(x.a.usize) }
    repeat_n { drain(std::iter::repeat_n(x.a.i16, n).rev(), log); std::iter::repeat_n(1u8, n).len() }
    zip { drain(std::iter::zip(x.items, x.low..x.high), log) }
    from_fn { let mut left = n; drain(std::iter::from_fn(|| { left = left.checked_sub(1)?; Some(probe(log, 1, left)) }), log); left }
    successors { drain(std::iter::successors(Some(n), |last| { note(log, last); last.checked_sub(3) }).take(4), log) }
}

suite! {
    fn sequences(x, log) {
        let v = x.items[..x.len / 3].iter().map(|item| { note(log, item); item / 3 });
        let w = x.items[4..][..x.counts[0] % 4].iter().map(|item| item / 3);
        let floats = [x.a.f32, x.b.f32].into_iter();
    }
    cmp { v.cmp(w) }
    partial_cmp { (v.partial_cmp(w), floats.partial_cmp([x.a.f32, x.c.f32])) }
    eq { (x.items[..x.len].iter().eq(&x.items[..x.counts[0] % 9]), floats.eq([x.a.f32, x.b.f32])) }
    ne { x.items[..x.len].iter().ne(&x.items[..x.counts[0] % 9]) }
    lt { v.lt(w) }
    le { (v.le(w), floats.le([x.a.f32, x.c.f32])) }
    gt { v.gt(w) }
    ge { v.ge(w) }
    is_sorted { (w.is_sorted(), floats.is_sorted()) }
    is_sorted_by { w.is_sorted_by(|a, b| probe(log, 1, (a, b)) % 3 != 0) }
    is_sorted_by_key { w.is_sorted_by_key(|item| probe(log, 1, item) % 3) }
}

suite! {
    fn attempts(x, log) {
        let mut it = x.items[..x.len].iter();
        let flow = if x.a.bool { ControlFlow::Break(x.a.u8) } else { ControlFlow::Continue(x.a.i16) };
    }
    try_fold { (it.try_fold(1, |folded, item| (probe(log, 1, (folded, item)) % 5).checked_sub(1)), it.len()) }
    try_rfold { (it.try_rfold(0, |sum, &item| if item < 4 { Ok(sum + item) } else { Err(sum as u8) }), it.len()) }
    try_for_each {
        let step = |&item: &i32| if item > 3 { ControlFlow::Break(item) } else { ControlFlow::Continue(()) };
        (it.try_for_each(step) == ControlFlow::Break(4), it.len())
    }
    is_break { flow.is_break() }
    is_continue { flow.is_continue() }
    break_value { flow.break_value() }
    continue_value { flow.continue_value() }
}

suite! {
    fn consumers(x, log) {
        let v = &x.items[..x.len];
        let n = x.counts[0];
        let mut it = v.iter().map(|&item| { note(log, item); item }).enumerate();
    }
    next { (it.next(), it.len()) }
    next_back { (it.next_back(), it.len()) }
    nth { (it.nth(n), it.len()) }
    nth_back { (it.nth_back(n), it.len()) }
    len { it.len() }
    fold { it.fold(1, |folded, item| probe(log, 1, (folded, item))) }
    reduce { it.reduce(|a, b| (probe(log, 1, (a, b)) as usize, b.1)) }
    for_each { it.for_each(|item| note(log, item)) }
    count { (it.count(), v.iter().skip(n).count()) }
    last { (it.last(), v.iter().take(n).last()) }
    find { (it.find(|item| probe(log, 1, item) % 3 == 0), it.len()) }
    find_map { (it.find_map(|item| (probe(log, 1, item) % 4).checked_sub(3)), it.len()) }
    position { (it.position(|item| probe(log, 1, item) % 3 == 0), it.len()) }
    rfold { it.rfold(1, |folded, item| probe(log, 1, (folded, item))) }
    rfind { (it.rfind(|item| probe(log, 1, item) % 3 == 0), it.len()) }
    rposition { (it.rposition(|item| probe(log, 1, item) % 3 == 0), it.len()) }
    any { (it.any(|item| probe(log, 1, item) % 5 == 0), it.len()) }
    all { (it.all(|item| probe(log, 1, item) % 5 != 0), it.len()) }
    min { it.map(|(at, item)| (item, at)).min() }
    max { it.map(|(at, item)| (item, at)).max() }
    min_by { it.min_by(|a, b| { note(log, (a, b)); a.1.cmp(&b.1) }) }
    max_by { it.max_by(|a, b| { note(log, (a, b)); a.1.cmp(&b.1) }) }
    min_by_key { it.min_by_key(|item| probe(log, 1, item.1) % 3) }
    max_by_key { it.max_by_key(|item| probe(log, 1, item.1) % 3) }
    sum { (v.iter().sum::<i32>(), v.iter().map(|&item| item as f32 * x.a.f32).sum::<f32>()) }
    product { (v.iter().product::<i32>(), v.iter().map(|&item| item as f64 * x.a.f64).product::<f64>()) }
    sum_wraps { [x.a.i8, x.b.i8].iter().sum::<i8>() } = plain { x.a.i8.wrapping_add(x.b.i8) }
    product_wraps { [x.a.u16, x.b.u16].into_iter().product::<u16>() } = plain { x.a.u16.wrapping_mul(x.b.u16) }
}

// None of these would ever end if it went through the items one by one.
suite! {
    fn long_jumps(x, log) {
        let all = x.len..usize::MAX - x.len;
        let far = x.a.usize / 4 + (1 << 60);
    }
    take_from_the_back { drain(all.take(3).rev(), log) }
    skip { drain(all.clone().skip(far).take(2), log); all.rev().skip(far).next() }
    step_by { drain(all.clone().step_by(far), log); drain(all.step_by(far).rev(), log) }
    enumerate { all.enumerate().rev().nth(far) }
    chain { all.clone().take(far).chain(all).nth(2 * far) }
    borrowed { let mut all = all; (all.by_ref().nth(far), all.by_ref().rev().nth(far)) }
    inclusive { (1..=u64::MAX).rev().step_by(far).nth(1) }
}
