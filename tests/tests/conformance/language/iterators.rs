//! Ranges, iterator adaptors and consumers.

use super::oracle::{arrays, pairs};

same_as_rust! {
    #[over(pairs(-3..6))]
    fn ranges_run_in_both_directions((a, b): (i32, i32)) -> ([i32; 7], [bool; 4], usize) {
        let mut range = a..b;
        let first = range.next().unwrap_or(-9);
        let digest = |digest: i32, i: i32| 3 * digest + i;
        let digests = [
            (a..b).fold(1, digest),
            (a..=b).fold(1, digest),
            (a..b).rev().fold(1, digest),
            (a..=b).rev().step_by(2).fold(1, digest),
            (a..b).step_by(3).fold(1, digest),
            (a..).take(3).fold(1, digest),
            first + 10 * range.start + 100 * range.end,
        ];
        (digests, [(a..b).contains(&1), (a..=b).contains(&1), (a..b).is_empty(), (0.5..2.0).contains(&(a as f32))], (a..b).len())
    }
}

same_as_rust! {
    #[over(arrays::<6>())]
    fn adaptors_give_the_same_items(values: [i32; 6]) -> [i32; 14] {
        let n = values[0].unsigned_abs() as usize;
        let items = || values.iter().copied();
        let digest = |digest: i32, item: i32| 5 * digest + item;
        [
            items().map(|x| x * x).fold(1, digest),
            items().filter(|&x| x > 0).fold(1, digest),
            items().filter_map(|x| 12_i32.checked_div(x)).fold(1, digest),
            items().enumerate().map(|(i, x)| i as i32 * x).fold(1, digest),
            items().zip(&values[2..]).map(|(x, y)| x - y).fold(1, digest),
            items().rev().fold(1, digest),
            items().skip(n).fold(1, digest),
            items().take(n).fold(1, digest),
            items().step_by(n + 1).fold(1, digest),
            items().take_while(|&x| x < 6).fold(1, digest),
            items().skip_while(|&x| x < 6).fold(1, digest),
            items().skip(3).chain(0..2).fold(1, digest),
            items().enumerate().rev().map(|(i, x)| i as i32 - x).fold(1, digest),
            values.into_iter().zip(1..).map(|(x, i)| x * i).fold(1, digest),
        ]
    }
}

same_as_rust! {
    #[over(arrays::<6>().into_iter().zip((0..7).cycle()))]
    fn consumers_stop_and_break_ties_alike((values, n): ([i32; 6], usize)) -> ([i32; 9], [usize; 6], [bool; 2], f32) {
        let items = || values[..n].iter().copied();
        let indexed = || items().enumerate();
        let index = |found: Option<(usize, i32)>| found.map_or(99, |(i, _)| i);
        let mut visits = 0;
        let any = items().any(|x| {
            visits += 1;
            x > 4
        });
        let found = [
            items().sum(),
            items().product(),
            items().min().unwrap_or(-99),
            items().max().unwrap_or(-99),
            items().find(|&x| x > 2).unwrap_or(-99),
            items().find_map(|x| (x < 0).then_some(x * x)).unwrap_or(-99),
            items().filter(|&x| x != 1).reduce(|a, b| 2 * a - b).unwrap_or(-99),
            items().nth(2).unwrap_or(-99) + items().map(|x| x + 1).last().unwrap_or(-99),
            visits,
        ];
        let places = [
            items().filter(|&x| x > 0).count(),
            items().position(|x| x == 3).unwrap_or(99),
            index(indexed().min_by_key(|&(_, x)| x / 3)),
            index(indexed().max_by_key(|&(_, x)| x / 3)),
            index(indexed().min_by(|a, b| (a.1 % 2).cmp(&(b.1 % 2)))),
            index(indexed().max_by(|a, b| (a.1 % 2).cmp(&(b.1 % 2)))),
        ];
        (found, places, [any, items().all(|x| x > -3)], items().map(|x| x as f32 / 7.0).sum())
    }
}

same_as_rust! {
    #[over(arrays::<7>())]
    fn slices_are_walked_and_changed_in_pieces(values: [i32; 7]) -> ([i32; 7], [i32; 4]) {
        let mut changed = values;
        for (i, x) in changed.iter_mut().enumerate().skip(1) {
            *x += i as i32;
        }
        for x in &mut changed[4..] {
            *x *= 2;
        }
        changed.iter_mut().zip(values.iter().rev()).for_each(|(x, y)| *x -= y);
        changed.chunks_mut(3).for_each(|chunk| chunk[0] += chunk.len() as i32);
        changed.chunks_exact_mut(2).for_each(|pair| pair.swap(0, 1));
        let mut by_value = 0;
        for x in values {
            by_value = 2 * by_value + x;
        }
        let windows = values.windows(2).map(|pair| pair[0] * pair[1]).sum();
        let chunks = values.chunks(3).fold(0, |digest, chunk| 10 * digest + chunk[chunk.len() - 1]);
        let exact = values.chunks_exact(3).fold(0, |digest, chunk| 10 * digest + chunk[2]);
        (changed, [by_value, windows, chunks, exact])
    }
}

same_as_rust! {
    #[over(pairs(0..6))]
    fn a_loop_leaves_a_borrowed_iterator_where_it_stopped((a, b): (usize, usize)) -> [usize; 4] {
        let values = [3, 1, 4, 1, 5];
        let (mut left, mut digest) = (values.iter().enumerate(), 1);
        for ((i, x), y) in (&mut left).zip(&values[a..]) {
            if i == b {
                break;
            }
            digest = 7 * digest + i + x * y;
        }
        let len = left.len();
        let (i, x) = left.next().unwrap_or((99, &values[0]));
        [digest, len, i, *x]
    }
}

same_as_rust! {
    #[over(pairs(0..6))]
    fn adaptors_compose_from_both_ends((a, b): (usize, usize)) -> [usize; 12] {
        let digest = |digest: usize, item: usize| 7 * digest + item;
        let mut rest = (0..8).map(|i| i * i);
        let head = rest.by_ref().take(a).fold(1, digest);
        let back = rest.next_back().unwrap_or(99);
        [
            head + back + 1000 * rest.len(),
            (0..a).flat_map(|i| i..b).fold(1, digest),
            [[a, b], [3, 4]].into_iter().flatten().fold(1, digest),
            (0..9_usize).map_while(|i| a.checked_sub(i)).fold(1, digest),
            (0..9).take(a).rev().fold(1, digest),
            (0..9).skip(a).rev().fold(1, digest),
            (a..9).step_by(b + 1).rev().fold(1, digest),
            (0..a).zip(2..b + 2).rev().map(|(x, y)| x * y).fold(1, digest),
            (0..a).chain(b..4).rev().fold(1, digest),
            (0..9).filter(|i| i % (a + 1) == 0).rev().fold(1, digest),
            (0..20).step_by(a + 1).skip(b).step_by(2).fold(1, digest),
            (0..9).skip(a).take(b).len() + 10 * (a..9).step_by(b + 1).len(),
        ]
    }
}
