//! References, slices and sub-slices, and the methods of slices and arrays.

use super::oracle::arrays;

same_as_rust! {
    #[over(arrays::<3>())]
    fn references_reach_the_place_that_they_name([a, b, c]: [i32; 3]) -> ([i32; 5], [i32; 3], bool) {
        let (mut x, mut y) = (a, b);
        *larger(&mut x, &mut y) += 100;
        let mut cursor = &mut x;
        if c > 0 {
            cursor = &mut y;
        }
        *cursor += 1000;
        let mut array = [a, b, c];
        let [first, _, last] = &mut array;
        std::mem::swap(first, last);
        let old = std::mem::replace(&mut array[1], 9);
        let view = Window { values: &array[1..], offset: &old };
        let double = &&c;
        ([x, y, view.at(1), **double + *double + 1, *larger(&mut 3, &mut (a + 1))], array, double == &&a)
    }

    fn larger<'a>(x: &'a mut i32, y: &'a mut i32) -> &'a mut i32 {
        if *x >= *y { x } else { y }
    }

    struct Window<'a> {
        values: &'a [i32],
        offset: &'a i32,
    }

    impl Window<'_> {
        fn at(&self, i: usize) -> i32 {
            self.values[i] + self.offset
        }
    }
}

same_as_rust! {
    #[over(arrays::<6>().into_iter().zip((0..6).cycle()))]
    fn sub_slices_cover_their_range((values, n): ([i32; 6], usize)) -> ([i32; 9], [i32; 6]) {
        let all: &[i32] = &values;
        let sums = [
            digest(&all[..n]),
            digest(&all[n..]),
            digest(&all[..=n]),
            digest(&all[n / 2..n]),
            digest(&all[n..=n]),
            digest(&values[..]),
            digest(&all[1..][..n]),
            digest(&all[6..]),
            ends(&all[..n]),
        ];
        let mut changed = values;
        negate_head(&mut changed[n..]);
        negate_head(&mut changed);
        (sums, changed)
    }

    fn digest(values: &[i32]) -> i32 {
        let mut digest = values.len() as i32;
        for &value in values {
            digest = 7 * digest + value;
        }
        digest
    }

    fn ends(values: &[i32]) -> i32 {
        match values {
            [] => -100,
            [only] => *only,
            [first, middle @ .., last] => first * last + digest(middle),
        }
    }

    fn negate_head(values: &mut [i32]) {
        values[0] = -values[0];
    }
}

same_as_rust! {
    #[over(arrays::<5>().into_iter().zip((0..6).cycle()))]
    fn slices_are_inspected((values, n): ([i32; 5], usize)) -> ([i32; 8], [bool; 3], [usize; 2]) {
        let part = &values[..n];
        let (left, right) = values.split_at(n);
        let sorted = [-3, -1, -1, 2, 5, 8];
        (
            [
                part.first().copied().unwrap_or(-9),
                part.last().copied().unwrap_or(-9),
                part.get(2).copied().unwrap_or(-9),
                values.get(n).map_or(-9, |value| value + 1),
                part.split_first().map_or(-9, |(head, tail)| head + tail.len() as i32),
                part.split_last().map_or(-9, |(last, rest)| last + rest.len() as i32),
                left.iter().sum(),
                right.iter().sum(),
            ],
            [part.is_empty(), part.contains(&3), values.as_slice()[..2] == values[3..]],
            [part.len(), sorted.partition_point(|&x| x < values[0])],
        )
    }
}

same_as_rust! {
    #[over(arrays::<5>().into_iter().zip((0..5).cycle()))]
    fn slices_and_arrays_are_changed((values, n): ([i32; 5], usize)) -> ([[i32; 5]; 5], [f32; 5], [usize; 3]) {
        let mut copies = [values; 5];
        copies[0].swap(0, n);
        copies[1][n..].fill(77);
        copies[2][..n].reverse();
        copies[3][..n].copy_from_slice(&values[5 - n..]);
        let (left, right) = copies[4].split_at_mut(n);
        if let Some(last) = left.last_mut() {
            *last += right[0];
        }
        if let Some(second) = right.get_mut(1) {
            *second = 55;
        }
        if let Some(first) = right.first_mut() {
            *first -= 1;
        }
        (copies, values.map(|value| value as f32 / 2.0), std::array::from_fn(|i| i * n))
    }
}

same_as_rust! {
    #[over(arrays::<6>())]
    fn short_slices_are_sorted_and_searched(values: [i32; 6]) -> ([[i32; 6]; 4], [usize; 2], [i32; 4]) {
        let mut copies = [values; 4];
        copies[0].sort();
        copies[1][1..].sort_unstable();
        copies[2].sort_by_key(|value| value / 3);
        copies[3].sort_by(|a, b| (b % 2).cmp(&(a % 2)));
        let distinct = [-3, 0, 2, 7];
        let place = |found: Result<usize, usize>| found.unwrap_or_else(|gap| 100 + gap);
        let places = [place(distinct.binary_search(&values[0])), place(distinct.binary_search_by(|x| x.cmp(&values[1])))];
        let mut kept = values[2];
        let taken = std::mem::take(&mut kept);
        (copies, places, [kept, taken, std::cmp::min(taken, 1), std::cmp::max(taken, 1)])
    }
}
