//! Each method of iterators on its own. `stacks` combines them.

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
