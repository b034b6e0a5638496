//! Branches, loops and early exits.

use super::oracle::{arrays, pairs};

same_as_rust! {
    #[over(pairs(-3..6))]
    fn branches_are_values((a, b): (i32, i32)) -> ([i32; 4], f32, bool, (u8, u8)) {
        let literal_arms = if a < b { 1 } else { 2 };
        let chain = if a < 0 { -1 } else if a == 0 { 0 } else if b > 2 { 7 } else { 8 };
        let nested = 10 * (if a > 0 { if b > 0 { 1 } else { 2 } } else { 3 }) + { let c = a * b; c + 1 };
        let late;
        if a > b {
            late = a;
        } else {
            late = b * 2;
            if late > 8 {
                return ([late; 4], 0.0, false, (0, 0));
            }
        }
        let (float, flag) = (if a == b { 0.5 } else { -0.5 }, if a > 1 { b > 1 } else { b < 0 });
        ([literal_arms, chain, nested, late], float, flag, if b % 2 == 0 { (1, 2) } else { (3, 4) })
    }
}

same_as_rust! {
    #[over(pairs(0..9))]
    fn loops_break_and_continue((a, b): (u32, u32)) -> [u32; 6] {
        let (mut halvings, mut rest) = (0, a * 37);
        while rest > b {
            rest /= 2;
            halvings += 1;
        }
        let mut n = a;
        let next_multiple = loop {
            n += 1;
            if n % (b + 1) == 0 {
                break n * 2;
            }
        };
        let mut odd_sum = 0;
        for i in a..=b + 4 {
            if i % 2 == 0 {
                continue;
            }
            match i {
                9 => break,
                3 => continue,
                _ => odd_sum += i,
            }
            odd_sum += 100;
        }
        let (mut calls, mut passes) = (0, 0);
        while { calls += 1; calls < a } {
            if calls % 2 == 0 {
                continue;
            }
            passes += 1;
        }
        let mut to_the_top = 0;
        for byte in (250 + a.min(5) as u8)..=u8::MAX {
            to_the_top += u32::from(byte);
        }
        [halvings, next_multiple, odd_sum, calls, passes, to_the_top]
    }
}

same_as_rust! {
    #[over(pairs(0..8))]
    fn labels_leave_the_loop_or_block_that_they_name((a, b): (u32, u32)) -> [u32; 3] {
        let mut trace = 0;
        'rows: for i in 0..6 {
            let mut j = 0;
            'columns: while j < 6 {
                j += 1;
                for k in 0..3 {
                    if j + k == a {
                        continue 'columns;
                    }
                    if i + j == b + 3 {
                        continue 'rows;
                    }
                    if i * j > 2 * (a + b) {
                        break 'rows;
                    }
                    trace += i + j + k;
                }
                trace += 100;
            }
            trace += 10_000;
        }
        let block = 'found: {
            if a == b {
                break 'found 99;
            }
            for i in a..b {
                if i % 3 == 2 {
                    break 'found i;
                }
            }
            50
        };
        let mut n = 0;
        let valued = 'outer: loop {
            n += 1;
            for m in 0..n {
                if m * n > a * b {
                    break 'outer 10 * m + n;
                }
            }
        };
        [trace, block, valued]
    }
}

same_as_rust! {
    #[over(arrays::<5>())]
    fn return_leaves_only_its_own_function(values: [i32; 5]) -> [i32; 4] {
        let mut total = 0;
        for wanted in 0..3 {
            total += 10 * find(&values, wanted) + 1;
        }
        let mut bumped = values[0];
        bump_unless_negative(&mut bumped);
        let clip = |x: i32| {
            if x > 2 {
                return 2;
            }
            x
        };
        [total, bumped, clip(values[1]) + clip(values[2]), halfway(values[3])]
    }

    fn find(values: &[i32; 5], wanted: i32) -> i32 {
        let mut i = 0;
        while i < values.len() {
            if values[i] == wanted {
                return i as i32;
            }
            i += 1;
        }
        -1
    }

    fn bump_unless_negative(x: &mut i32) {
        if *x < 0 {
            return;
        }
        *x += 1;
    }

    fn halfway(x: i32) -> i32 {
        100 + if x % 2 == 0 { x / 2 } else { return -x }
    }
}

same_as_rust! {
    #[over(pairs(-6..12))]
    fn match_takes_the_first_arm_that_fits((a, b): (i32, i32)) -> ([i32; 5], [bool; 2]) {
        let ranges = match a {
            i32::MIN..=-3 => 0,
            -2 | 2 | 4 => 1,
            n @ 0..5 if n < b => 10 + n,
            0..5 => 2,
            LUCKY => 3,
            n @ 9.. => n * n,
            _ => 4,
        };
        let tuples = match (a > 0, b) {
            (true, 0) | (false, 1) => 0,
            (_, n) if n == a => 1,
            (true, n) => n,
            (false, _) => -1,
        };
        let either_side = match (a, b) {
            (n, 0..=3) | (0..=3, n) if n > 2 => n,
            _ => -1,
        };
        let arrays = match [a, b, a + b] {
            [0, .., last] => last,
            [first, 1, _] => first,
            [.., 5] => 55,
            [_, middle, _] => -middle,
        };
        let mut guards_run = 0;
        let guarded = match a {
            1 if { guards_run += 1; b > 0 } => 100,
            1 | 2 if { guards_run += 10; b > -3 } => 200,
            _ => 300,
        };
        let tests = [matches!(a, 1 | 3..=5), matches!((a, b), (n, 2) if n > 4)];
        ([ranges, tuples, either_side, arrays, guarded + guards_run], tests)
    }
}

const LUCKY: i32 = 7;

same_as_rust! {
    #[over(pairs(0..10))]
    fn patterns_in_conditions_bind_or_fall_through((a, b): (u32, u32)) -> [u32; 4] {
        let plain = if let Some(h) = half(a) { h } else if let Some(h) = half(b) { 10 * h } else { 99 };
        let chained = if let Some(x) = half(a) && x > 1 && let Some(y) = half(b) && y != x { x * y } else { 1 };
        let (mut n, mut halvings) = (a + 8, 0);
        while let Some(h) = half(n) && h > 1 {
            n = h;
            halvings += 1;
        }
        let mut sum = 0;
        for i in a..b {
            let Some(h) = half(i) else { continue };
            sum += h;
        }
        let Some(_) = half(a + b) else { return [plain, chained, halvings, 1000 + sum] };
        [plain, chained, halvings, sum]
    }

    fn half(n: u32) -> Option<u32> {
        if n & 1 == 0 { Some(n / 2) } else { None }
    }
}

same_as_rust! {
    #[over(0..6)]
    fn assertions_that_hold_do_nothing(n: u32) -> u32 {
        assert!(n < 6);
        assert!(n < 6, "n is too large");
        assert_eq!(n % 6, n);
        assert_ne!(n, 6, "n is six");
        debug_assert!(n < 7);
        debug_assert_eq!(n / 6, 0);
        debug_assert_ne!(n, 7);
        if n > 5 {
            panic!("n is too large");
        }
        match n % 2 {
            0 => 10,
            1 => 20,
            _ => unreachable!(),
        }
    }
}

same_as_rust! {
    #[over(0..2)]
    #[rustfmt::skip]
    #[allow(redundant_semicolons)]
    fn empty_statements_do_nothing(a: u32) -> u32 {
        let b = { ; a };;
        b
    }
}
