//! The methods of slices, arrays and cells.

use crate::log::{Digest, Log, note};

on_both_sides! {
    /// Takes parts from one end or the other, as the bits say.
    pub fn from_both_ends<I: DoubleEndedIterator<Item: Digest>>(mut parts: I, bits: u16, log: &Log) {
        for step in 0..11 {
            note(log, if bits >> step & 1 == 0 { parts.next() } else { parts.next_back() });
        }
    }

    pub fn number<'a>(parts: impl Iterator<Item = &'a mut [i32]>) {
        for (number, part) in parts.enumerate() {
            part.fill(10 + number as i32);
        }
    }
}

suite! {
    fn reading(x, log) {
        let v = &x.items[..x.len];
        let m = x.counts[0];
        let n = x.counts[1];
    }
    len { v.len() }
    is_empty { v.is_empty() }
    get { ((v.get(m), v.get(m..n)), ((v.get(m..=n), v.get(..=n)), (v.get(m..), v.get(..n)))) }
    first { v.first() }
    last { v.last() }
    split_first { v.split_first() }
    split_last { v.split_last() }
    split_at { v.split_at(m) }
    iter { for item in v.iter() { note(log, item); } }
    chunks { for chunk in v.chunks(m) { note(log, chunk); } v.chunks(m).nth_back(n) }
    chunks_exact { for chunk in v.chunks_exact(m) { note(log, chunk); } v.chunks_exact(m).nth(n) }
    windows { for window in v.windows(m) { note(log, window); } v.windows(m).len() }
    contains { v.contains(&x.items[7]) }
    partition_point { v.partition_point(|&item| { note(log, item); item < 2 }) }
    binary_search_by { v.binary_search_by(|item| { note(log, item); item.cmp(&1) }) }
    binary_search { let mut sorted = x.items; sorted.sort(); (sorted.binary_search(&2), v.binary_search(&2)) }
    binary_search_by_key { v.binary_search_by_key(&1, |item| probe(log, 1, item) % 3) }
    starts_with { v.starts_with(&x.items[..m % 9]) }
    ends_with { v.ends_with(&x.items[m % 4..][..n % 3]) }
    strip_prefix { v.strip_prefix(&x.items[..m % 9]) }
    strip_suffix { v.strip_suffix(&[1]) }
    is_sorted { v[..x.len / 2].is_sorted() }
    is_sorted_by { v.is_sorted_by(|a, b| probe(log, 1, (a, b)) % 5 != 0) }
    is_sorted_by_key { v.is_sorted_by_key(|item| probe(log, 1, item) % 2) }
    each_ref { x.items.each_ref() }
    as_slice { x.items.as_slice() }
    map { x.items.map(|item| probe(log, 1, item)) }
}

suite! {
    fn writing(x, log) {
        let mut all = x.items;
        let v = &mut all[..x.len];
        let m = x.counts[0];
        let n = x.counts[1];
    }
    get_mut { if let Some(item) = v.get_mut(m) { *item = 9; } if let Some(part) = v.get_mut(m..n) { part.reverse(); } all }
    first_mut { if let Some(item) = v.first_mut() { *item = 9; } all }
    last_mut { if let Some(item) = v.last_mut() { *item = 9; } all }
    split_at_mut { let (head, tail) = v.split_at_mut(m); head.fill(8); tail.reverse(); all }
    iter_mut { for item in v.iter_mut().rev().skip(m) { *item += 9; } all }
    chunks_mut { for chunk in v.chunks_mut(m) { chunk.reverse(); } all }
    chunks_exact_mut { for chunk in v.chunks_exact_mut(m).rev().take(n) { chunk.reverse(); } all }
    swap { v.swap(m, n); all }
    reverse { v.reverse(); all }
    fill { v.fill(x.a.i32); all }
    copy_from_slice { v.copy_from_slice(&x.items[(8 - x.len) / 2 * 2..]); all }
    sort { v.sort(); all }
    sort_unstable { v.sort_unstable(); all }
    sort_by { v.sort_by(|a, b| { note(log, (a, b)); (a / 2).cmp(&(b / 2)) }); all }
    sort_unstable_by { v.sort_unstable_by(|a, b| { note(log, (a, b)); (b / 2).cmp(&(a / 2)) }); all }
    sort_by_key { v.sort_by_key(|item| probe(log, 1, item) % 3); all }
    sort_unstable_by_key { v.sort_unstable_by_key(|item| probe(log, 1, item) % 3); all }
    clone_from_slice { v.clone_from_slice(&x.items[(8 - x.len) / 2 * 2..]); all }
    swap_with_slice { let mut other = [7; 8]; v.swap_with_slice(&mut other[(8 - x.len) / 2 * 2..]); (all, other) }
    copy_within { v.copy_within(m..m.saturating_add(x.counts[2]), n); all.copy_within(..=2, 4); all }
    fill_with { let mut last = 0; v.fill_with(|| { last += 3; last }); all }
    rotate_left { v.rotate_left(m); all }
    rotate_right { v.rotate_right(m); all }
    select_nth_unstable { let (before, own, after) = v.select_nth_unstable(m); (*own, (before.iter().max(), after.iter().min())) }
    select_nth_unstable_by { *v.select_nth_unstable_by(m, |a, b| b.cmp(a)).1 }
    select_nth_unstable_by_key { *v.select_nth_unstable_by_key(m, |item| -item).1 }
    each_mut { *all.each_mut()[m] = 9; all }
    as_mut_slice { all.as_mut_slice()[m] = 9; all }
    get { note(log, m); log[1].get() }
    set { log[9].set(x.a.u64) }
    replace { log[9].set(x.a.u64); log[9].replace(x.b.u64) }
    update { log[9].set(x.a.u64); log[9].update(|old| probe(log, 1, old)) }
}

suite! {
    fn parts(x, log) {
        let mut all = x.items;
        let v = &mut all[..x.len];
        let m = x.counts[0];
        let bits = x.a.u16;
        let is_zero = |item: &i32| *item <= 0;
    }
    split_first_mut { if let Some((first, rest)) = v.split_first_mut() { *first = 9; rest.reverse(); } all }
    split_last_mut { if let Some((last, rest)) = v.split_last_mut() { *last = 9; rest.reverse(); } all }
    split_at_checked { v.split_at_checked(m) }
    split_at_mut_checked { if let Some((head, _)) = v.split_at_mut_checked(m) { head.fill(9); } all }
    first_chunk { (v.first_chunk::<3>(), v.first_chunk::<0>()) }
    last_chunk { v.last_chunk::<3>() }
    split_first_chunk { v.split_first_chunk::<2>() }
    split_last_chunk { v.split_last_chunk::<2>() }
    first_chunk_mut { if let Some(chunk) = v.first_chunk_mut() { *chunk = [7, 8, 9]; } all }
    last_chunk_mut { if let Some(chunk) = v.last_chunk_mut::<3>() { chunk[m % 3] = 9; } all }
    split_first_chunk_mut { if let Some((chunk, rest)) = v.split_first_chunk_mut() { *chunk = [8, 9]; rest.reverse(); } all }
    split_last_chunk_mut { if let Some((rest, chunk)) = v.split_last_chunk_mut() { *chunk = [8, 9]; rest.reverse(); } all }
    as_chunks { v.as_chunks::<3>() }
    as_rchunks { v.as_rchunks::<3>() }
    as_chunks_mut { for chunk in v.as_chunks_mut::<3>().0 { *chunk = [chunk[2], chunk[0], 9]; } all }
    as_rchunks_mut { v.as_rchunks_mut::<2>().1.reverse(); all }
    as_flattened { x.items.as_chunks::<3>().0.as_flattened().get(m..) }
    as_flattened_mut { let mut grid = [[1, 2], [3, 4], [5, 6]]; grid.as_flattened_mut()[m] = 9; grid }
    array_windows { from_both_ends(v.array_windows::<3>(), bits, log) }
    rchunks { from_both_ends(v.rchunks(m), bits, log); v.rchunks(m).len() }
    rchunks_exact { from_both_ends(v.rchunks_exact(m), bits, log) }
    chunk_by { from_both_ends(v.chunk_by(|a, b| a <= b), bits, log) }
    split { from_both_ends(v.split(|item| probe(log, 1, item) % 3 == 0), bits, log) }
    split_inclusive { from_both_ends(v.split_inclusive(is_zero), bits, log) }
    rsplit { from_both_ends(v.rsplit(is_zero), bits, log) }
    splitn { for part in v.splitn(m, is_zero) { note(log, part); } }
    rsplitn { for part in v.rsplitn(m, is_zero) { note(log, part); } }
    rchunks_mut { number(v.rchunks_mut(m)); all }
    rchunks_exact_mut { number(v.rchunks_exact_mut(m)); all }
    chunk_by_mut { number(v.chunk_by_mut(|a, b| a <= b)); all }
    split_mut { number(v.split_mut(is_zero)); all }
    split_inclusive_mut { number(v.split_inclusive_mut(is_zero)); all }
    rsplit_mut { number(v.rsplit_mut(is_zero)); all }
    splitn_mut { number(v.splitn_mut(m, is_zero)); all }
    rsplitn_mut { number(v.rsplitn_mut(m, is_zero)); all }
}
