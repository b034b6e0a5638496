//! Corners of patterns, borrows and jumps.

use super::oracle::arrays;

same_as_rust! {
    #[over(arrays::<4>())]
    fn a_guard_is_tried_with_each_alternative_that_matches(a: [i32; 4]) -> [i32; 4] {
        let either = match (a[0], a[1]) {
            (x, _) | (_, x) if x > 3 => x,
            _ => -9,
        };
        let mut order = 0;
        let nested = match ((a[0], a[1]), [a[2], a[3]]) {
            ((x, _) | (_, x), [y, _] | [_, y]) if { order = order * 7 + x - y; x == y } => x,
            _ => -9,
        };
        let mut tries = 0;
        let _ = matches!(a[0], 1 | 2 | 0..3 if { tries += 1; false });
        [either, nested, order, tries]
    }
}

same_as_rust! {
    #[over(arrays::<4>())]
    fn a_borrowed_rest_is_part_of_its_array(values: [i32; 4]) -> [i32; 4] {
        let mut a = values;
        let [first, ref mut middle @ .., _] = a;
        middle[1] = first + 100;
        a
    }
}

same_as_rust! {
    #[over(0..3)]
    fn a_borrowed_constant_outlives_its_function(n: u32) -> (bool, u32) {
        let (first, second) = (side(n), side(n + 1));
        (first == second, limit(n).unwrap_or(0) + limit(n + 1).unwrap_or(0))
    }

    #[derive(PartialEq)]
    enum Side {
        Left,
        Right,
    }

    fn side(n: u32) -> &'static Side {
        if n == 0 { &Side::Left } else { &Side::Right }
    }

    fn limit(n: u32) -> &'static Option<u32> {
        match n {
            0 => &None,
            1 => &Some(10),
            _ => &Some(200),
        }
    }
}

same_as_rust! {
    #[over(0..3)]
    fn a_labelled_break_takes_a_call_of_the_standard_library(n: u32) -> (u32, u32) {
        let mut kept = n;
        let old = 'early: {
            if n > 0 {
                break 'early std::mem::replace(&mut kept, 7);
            }
            9
        };
        (old, kept)
    }
}
