//! A name means what rustc resolves it to, whatever its letter case, and whatever the standard library calls so.

#![allow(non_snake_case, non_camel_case_types, non_upper_case_globals, clippy::upper_case_acronyms)]

use super::oracle::pairs;

same_as_rust! {
    #[over(pairs(0..4))]
    fn functions_may_have_capitals((a, b): (u32, u32)) -> [u32; 6] {
        let mut count = a;
        Bump(&mut count, |x| x * 3 + b);
        let Pair(sum, difference) = Butterfly(a, b);
        let moved = Pair::Swapped(Pair(a, b));
        [count, sum, difference, moved.0, Widest(a, b) + First(&[b, a]), Some(a).map(Double).unwrap_or(0)]
    }

    struct Pair(u32, u32);

    impl Pair {
        fn Swapped(self) -> Self {
            Self(self.1, self.0)
        }
    }

    fn Butterfly(a: u32, b: u32) -> Pair {
        Pair(a + b, a.wrapping_sub(b))
    }

    fn Bump(count: &mut u32, change: impl Fn(u32) -> u32) {
        *count = change(*count);
    }

    fn Widest<T: PartialOrd>(a: T, b: T) -> T {
        if a < b { b } else { a }
    }

    fn First(items: &[u32]) -> &u32 {
        &items[0]
    }

    fn Double(x: u32) -> u32 {
        2 * x
    }
}

const scale: u32 = 7;
const weights: [u32; 3] = [3, 5, 11];

same_as_rust! {
    #[over(0..3)]
    fn constants_and_constructors_may_have_none(a: u32) -> [u32; 5] {
        let value = |step: Step| match step {
            Step::stay => 1,
            Step::go(far) => far * 10,
        };
        let metres(length) = metres(a * scale);
        let _ = origin;
        [length, weights[a as usize], value(Step::stay) + value(Step::go(a)), Step::limit + a, times::<4>(a)]
    }

    struct metres(u32);

    struct origin;

    enum Step {
        stay,
        go(u32),
    }

    impl Step {
        const limit: u32 = 99;
    }

    fn times<const n: u32>(x: u32) -> u32 {
        n * x
    }
}

#[isokern::device]
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Left(u32),
    Right(u32),
    Near,
    Far,
    None,
}

#[test]
fn variants_are_told_by_what_they_are() {
    use Option::Some as Just;
    use Side::{Far as Near, Left as Right, Near as Far, Right as Left};
    const Nothing: Side = Side::Left(1);

    assert_kernel!(
        0..6,
        |n: usize| ([4, 3, 1, 22, 0, 5][n], n == 5, 7),
        fn(n: usize) -> (u32, bool, u32) {
            let side = [Side::Near, Near, Side::Left(1), Left(2), Right(0), Side::None][n];
            let number = match &(side, 0) {
                (Nothing, _) => 1,
                (Left(x), _) => 20 + x,
                (Side::Left(x), _) => *x,
                (Near, _) => 3,
                (Far, _) => 4,
                (Side::None, _) => 5,
            };
            let last: &Side = &Side::None;
            let Just(seven) = Option::Some(7).and(Just(7)) else { return (0, false, 0) };
            (number, side == *last, seven)
        }
    );
}

mod cmp {
    #[isokern::device]
    pub fn max(a: u32, b: u32) -> u32 {
        100 * a + b
    }
}

mod mem {
    #[isokern::device]
    pub fn swap(a: u32, b: u32, c: u32) -> u32 {
        a + b + c
    }

    #[isokern::device]
    pub fn size_of() -> usize {
        isokern::lanes().min(1)
    }
}

#[isokern::device]
struct Box(u32);

#[isokern::device]
impl Box {
    fn new(side: u32) -> Self {
        Self(side)
    }

    fn collect(self) -> u32 {
        self.0
    }
}

#[test]
fn standard_names_are_free() {
    use std::cmp::min;

    assert_kernel!(
        pairs(0..3),
        |(a, b): (u32, u32)| [100 * a + b, a.max(b), a.min(b), a + b + 1, 9, a, 100 * b + a, a.max(b)],
        fn((a, b): (u32, u32)) -> [u32; 8] {
            let sizes = (mem::size_of() + size_of::<u64>()) as u32;
            let own = cmp::max;
            let standard = std::cmp::max;
            let first = [cmp::max(a, b), std::cmp::max(a, b), min(std::hint::black_box(a), b), mem::swap(a, b, 1)];
            [first[0], first[1], first[2], first[3], sizes, Box(Box::new(a).collect()).0, own(b, a), standard(a, b)]
        }
    );
}

same_as_rust! {
    #[over([0.25, 4.0, 16.0])]
    fn a_numbers_own_method_wins_over_a_traits(x: f32) -> ([f32; 9], u32) {
        let items = [x, 1.0];
        let through_reference = items.iter().map(|item| item.sqrt()).sum::<f32>();
        let mut best = Best(1.0);
        best.max(x);
        let values = [
            x.sqrt(),
            root(x),
            root(x).sqrt(),
            Real::sqrt(x),
            f32::sqrt(x),
            through_reference,
            Whole(x).sqrt().0,
            best.0,
            items[0].abs() + x.twice(),
        ];
        (values, (x as u32).sqrt())
    }

    trait Real: Sized {
        fn sqrt(self) -> Self;

        fn twice(self) -> Self {
            self.sqrt().sqrt()
        }
    }

    impl Real for f32 {
        fn sqrt(self) -> f32 {
            self.sqrt() + Self::sqrt(self) + 100.0
        }
    }

    impl Real for u32 {
        fn sqrt(self) -> u32 {
            self + 1
        }
    }

    struct Whole(f32);

    impl Real for Whole {
        fn sqrt(self) -> Self {
            Self(-self.0)
        }
    }

    struct Best(f32);

    impl Best {
        fn max(&mut self, other: f32) {
            self.0 = self.0.max(other);
        }
    }

    fn root<T: Real>(x: T) -> T {
        x.sqrt()
    }
}

/// Its own `x` is not the caller's.
macro_rules! shifted {
    ($name:ident, $x:ident, $value:expr) => {
        #[isokern::device]
        fn $name($x: u32) -> u32 {
            let x = 1000;
            'found: {
                if $x == 2 {
                    break 'found 0;
                }
                x + $value
            }
        }
    };
}
shifted!(hygienic, x, x * 2);

#[test]
fn macros_and_inner_items_keep_their_own_names() {
    assert_kernel!(
        0..3,
        |n: u32| [if n == 2 { 0 } else { 1000 + 2 * n }, 5 + n, 100 * n + 1],
        fn(n: u32) -> [u32; 3] {
            let N = n;
            let max = |a: u32, b: u32| a + b;
            let inner = {
                const N: u32 = 5;
                N
            };
            let imported = {
                use cmp::max;
                max(n, 1)
            };
            [hygienic(n), max(inner, N), imported]
        }
    );
}

same_as_rust! {
    #[over(-2..2)]
    fn a_trait_may_borrow_a_number_for_a_method_of_the_same_name(x: i16) -> [i16; 3] {
        [i16::signum(x), Signed::signum(&x), sign_of(&x)]
    }

    trait Signed {
        fn signum(&self) -> Self;
    }

    impl Signed for i16 {
        fn signum(&self) -> i16 {
            *self + 10
        }
    }

    fn sign_of<T: Signed>(x: &T) -> T {
        x.signum()
    }
}

same_as_rust! {
    #[over(pairs(0..3))]
    fn a_marked_inherent_method_wins_over_a_traits((a, b): (i32, i32)) -> [i32; 4] {
        let least = Corner(a, b).min(Corner(b, 1));
        [least.0, least.1, least.size() + size_of_any(&least), Tagged::<Metres, 2>([a, b], Metres).size()]
    }

    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    struct Corner<T>(T, T);

    impl<T: Ord> Corner<T> {
        fn min(self, other: Self) -> Self {
            Self(self.0.min(other.0), self.1.min(other.1))
        }

        fn size(&self) -> i32 {
            1
        }
    }

    trait Size {
        fn size(&self) -> i32;
    }

    impl<T> Size for Corner<T> {
        fn size(&self) -> i32 {
            20
        }
    }

    trait Unit {}

    struct Metres;

    impl Unit for Metres {}

    struct Tagged<U: Unit, const N: usize>([i32; N], U);

    impl<U: Unit, const N: usize> Size for Tagged<U, N> {
        fn size(&self) -> i32 {
            self.0[N - 1]
        }
    }

    fn size_of_any(value: &impl Size) -> i32 {
        value.size()
    }
}
