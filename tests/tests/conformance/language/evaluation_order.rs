//! Side effects happen once each, in Rust's order, and not at all where Rust skips them.

use super::oracle::{arrays, pairs};

same_as_rust! {
    #[over(arrays::<3>().into_iter().zip((0..6).cycle()))]
    fn short_circuits_skip_their_right_side((a, i): ([i32; 3], usize)) -> ([bool; 4], u32) {
        let mut calls = 0;
        let mixed = note(&mut calls, 1, a[0] > 0) && note(&mut calls, 2, a[1] > 0) || note(&mut calls, 4, a[2] > 0);
        let eager = note(&mut calls, 8, a[0] > 0) & note(&mut calls, 16, a[1] > 0);
        ([i >= a.len() || a[i] > 0, a[0] != 0 && 12 / a[0] > 2, mixed, eager], calls)
    }

    fn note(calls: &mut u32, bit: u32, result: bool) -> bool {
        *calls += bit;
        result
    }
}

same_as_rust! {
    #[over(0..8)]
    fn operands_are_evaluated_once_in_order(start: usize) -> ([usize; 4], [usize; 7], usize) {
        let mut clock = start;
        let mut a = [0; 4];
        a[tick(&mut clock) % 4] += tick(&mut clock);
        a[tick(&mut clock) % 4] = 100 * tick(&mut clock);
        let binary = tick(&mut clock) * 100 + tick(&mut clock);
        let arguments = digits(tick(&mut clock), tick(&mut clock));
        let fields = Pair { second: tick(&mut clock), first: tick(&mut clock) };
        let tuple = (tick(&mut clock), clock, tick(&mut clock));
        let repeated = [tick(&mut clock); 3];
        let receiver = tick(&mut clock).pow(2).saturating_sub(tick(&mut clock));
        let grid = [[1, 2], [3, 4]];
        let indices = grid[tick(&mut clock) % 2][tick(&mut clock) % 2];
        let (fields, tuple) = (digits(fields.first, fields.second), digits(tuple.0, digits(tuple.1, tuple.2)));
        (a, [binary, arguments, fields, tuple, repeated[2], receiver, indices], clock)
    }

    struct Pair {
        first: usize,
        second: usize,
    }

    fn tick(clock: &mut usize) -> usize {
        *clock += 1;
        *clock
    }

    fn digits(high: usize, low: usize) -> usize {
        100 * high + low
    }
}

same_as_rust! {
    #[over(pairs(0..4))]
    fn a_value_is_read_before_later_operands_change_it((a, b): (i32, i32)) -> ([i32; 7], [i32; 2]) {
        let mut x = a;
        let sum = x + { x += 10; x };
        let mut y = b;
        y += { y *= 2; 1 };
        let mut array = [a, b];
        let element = array[0] * { array[0] = 7; array[0] };
        array = [array[1], array[0]];
        let (mut p, mut q) = (a, b);
        (p, q) = (q, p + q);
        let (mut limit, mut rounds) = (a, 0);
        for _ in 0..limit {
            limit += 1;
            rounds += 1;
        }
        let matched = match x {
            seen if seen > 11 => {
                x = 0;
                seen
            }
            _ => 1,
        };
        ([sum, y, element, p, q, 10 * limit + rounds, matched + x], array)
    }
}

same_as_rust! {
    #[over(0..3)]
    fn only_primitives_take_the_value_of_an_update_first(start: usize) -> ([u32; 4], [u32; 4], [u32; 4], [u32; 2]) {
        let mut at = start;
        let mut plain = [0; 4];
        plain[next(&mut at)] += next(&mut at) as u32 + 1;
        plain[at % 4] |= 8 << next(&mut at);
        plain[next(&mut at)] += &(next(&mut at) as u32 * 100);
        let mut sums = [Sum(0); 4];
        sums[next(&mut at)] += Sum(next(&mut at) as u32 + 1);
        sums[next(&mut at)] += sums[0];
        let mut generic = [0; 4];
        add_at(&mut generic, &mut at, |at| next(at) as u32 + 1);
        *generic.get_mut(1).unwrap() += generic[2] + 5;

        let (mut a, mut b) = (Sum(1), Sum(2));
        let mut target = &mut a;
        *target += {
            target = &mut b;
            Sum(10)
        };
        target.0 += 100;
        (plain, sums.map(|sum| sum.0), generic, [a.0, b.0])
    }

    fn next(at: &mut usize) -> usize {
        *at += 1;
        *at % 4
    }

    #[derive(Clone, Copy)]
    struct Sum(u32);

    impl std::ops::AddAssign for Sum {
        fn add_assign(&mut self, other: Self) {
            self.0 += other.0;
        }
    }

    fn add_at<T: std::ops::AddAssign>(items: &mut [T], at: &mut usize, make: impl Fn(&mut usize) -> T) {
        items[next(at)] += make(at);
    }
}
