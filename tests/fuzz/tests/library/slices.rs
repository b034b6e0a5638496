//! The methods of slices, arrays and cells.

on_both_sides!();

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
    as_mut_slice { all.as_mut_slice()[m] = 9; all }
    get { note(log, m); log[1].get() }
    set { log[9].set(x.a.u64) }
    replace { log[9].set(x.a.u64); log[9].replace(x.b.u64) }
    update { log[9].set(x.a.u64); log[9].update(|old| probe(log, 1, old)) }
}
