//! Generic functions and types, const generics, and traits.

use std::ops::{Add, Mul};

use super::oracle::{arrays, pairs};

same_as_rust! {
    #[over(arrays::<3>())]
    fn generic_code_is_made_for_each_type(values: [i32; 3]) -> (i32, f64, u8, (f32, i32), [[i32; 2]; 3], usize) {
        let [a, b, c] = values;
        let floats = [f64::from(a) / 3.0, f64::from(b)];
        let pair = Both { left: a, right: b as f32 }.swapped();
        let matrix = Matrix([values, [c, a, b]]).transposed();
        let sizes = Matrix::<2, 3>::SIZE + size_of::<(u16, u16)>() + bytes::<f64, 3>();
        (dot(&values, &values), dot(&floats, &floats), larger::<u8>(a as u8, 9), (pair.left, pair.right), matrix.0, sizes)
    }

    fn dot<T: Copy + Add<Output = T> + Mul<Output = T>, const N: usize>(a: &[T; N], b: &[T; N]) -> T {
        let mut sum = a[0] * b[0];
        for i in 1..N {
            sum = sum + a[i] * b[i];
        }
        sum
    }

    fn larger<T: PartialOrd>(a: T, b: T) -> T {
        if a > b { a } else { b }
    }

    fn bytes<T, const N: usize>() -> usize {
        N * size_of::<T>()
    }

    struct Both<L, R> {
        left: L,
        right: R,
    }

    impl<L, R> Both<L, R> {
        fn swapped(self) -> Both<R, L> {
            Both { left: self.right, right: self.left }
        }
    }

    struct Matrix<const ROWS: usize, const COLUMNS: usize>([[i32; COLUMNS]; ROWS]);

    impl<const ROWS: usize, const COLUMNS: usize> Matrix<ROWS, COLUMNS> {
        const SIZE: usize = ROWS * COLUMNS;

        fn transposed(&self) -> Matrix<COLUMNS, ROWS> {
            Matrix(std::array::from_fn(|column| std::array::from_fn(|row| self.0[row][column])))
        }
    }
}

same_as_rust! {
    #[over(pairs(0..4))]
    fn traits_reach_the_right_implementation((a, b): (u32, u32)) -> ([u32; 8], f32) {
        let (square, both) = (Square(a), (Square(b), a));
        let counts = [
            square.area(),
            square.volume(b),
            a.volume(2),
            both.volume(3),
            Shape::area(&square),
            <u32 as Shape>::area(&b),
            describe(&square),
            describe(&both),
        ];
        (counts, square.mark() + both.mark())
    }

    trait Shape {
        const CORNERS: u32;
        type Mark;

        fn area(&self) -> u32;
        fn mark(&self) -> Self::Mark;

        fn volume(&self, height: u32) -> u32 {
            self.area() * height + Self::CORNERS
        }
    }

    struct Square(u32);

    impl Shape for Square {
        const CORNERS: u32 = 4;
        type Mark = f32;

        fn area(&self) -> u32 {
            self.0 * self.0
        }

        fn mark(&self) -> f32 {
            self.0 as f32 + 0.5
        }
    }

    impl Shape for u32 {
        const CORNERS: u32 = 0;
        type Mark = bool;

        fn area(&self) -> u32 {
            *self
        }

        fn mark(&self) -> bool {
            *self > 1
        }

        fn volume(&self, height: u32) -> u32 {
            1000 + height
        }
    }

    impl<A: Shape, B: Shape> Shape for (A, B) {
        const CORNERS: u32 = A::CORNERS + B::CORNERS + 1;
        type Mark = A::Mark;

        fn area(&self) -> u32 {
            self.0.area() + self.1.volume(1)
        }

        fn mark(&self) -> A::Mark {
            self.0.mark()
        }
    }

    fn describe<S: Shape>(shape: &S) -> u32 {
        100 * S::CORNERS + shape.volume(2)
    }
}

same_as_rust! {
    #[over(0..3)]
    fn an_inherent_method_beats_a_traits(n: u32) -> [u32; 3] {
        let meter = Meter(n);
        [meter.read(), Read::read(&meter), through_trait(&meter)]
    }

    struct Meter(u32);

    trait Read {
        fn read(&self) -> u32;
    }

    impl Meter {
        fn read(&self) -> u32 {
            self.0 + 10
        }
    }

    impl Read for Meter {
        fn read(&self) -> u32 {
            self.0 + 20
        }
    }

    fn through_trait(meter: &impl Read) -> u32 {
        meter.read()
    }
}

#[test]
fn integers_wrap_in_generic_code_too() {
    #[isokern::prelude::device]
    fn square_plus<T: Copy + Add<Output = T> + Mul<Output = T>>(a: T, b: T) -> T {
        a * a + b
    }

    assert_kernel!(
        pairs([0, 200, 70_000, i32::MAX]),
        |(a, b): (i32, i32)| (a.wrapping_mul(a).wrapping_add(b), (a as u8).wrapping_pow(2).wrapping_add(b as u8)),
        fn((a, b): (i32, i32)) -> (i32, u8) { (square_plus(a, b), square_plus(a as u8, b as u8)) }
    );
}

same_as_rust! {
    #[over([(0.5, 2), (-3.0, 7)])]
    fn a_generic_types_operators_work_through_a_bound((x, n): (f32, i64)) -> (f32, i64, f64) {
        let float = cubed(Complex { re: x, im: 1.0 });
        let integer = cubed(Complex { re: n, im: -n });
        let double = cubed(Complex { re: 2.0_f64, im: x as f64 });
        (float.re, integer.im, double.im)
    }

    #[derive(Clone, Copy)]
    struct Complex<T> {
        re: T,
        im: T,
    }

    impl<T> std::ops::Mul for Complex<T>
    where
        T: Copy + std::ops::Mul<Output = T> + std::ops::Add<Output = T> + std::ops::Sub<Output = T>,
    {
        type Output = Self;

        fn mul(self, other: Self) -> Self {
            Self { re: self.re * other.re - self.im * other.im, im: self.re * other.im + self.im * other.re }
        }
    }

    fn cubed<Z: Copy + std::ops::Mul<Output = Z>>(z: Z) -> Z {
        z * z * z
    }
}

same_as_rust! {
    #[over(0..4)]
    fn a_generic_iterator_needs_its_bounds_only_on_the_impl(n: usize) -> [usize; 2] {
        let mut sum = 0;
        for item in Doubled(0..n) {
            sum += item;
        }
        let mut count = n;
        let calls = Calls {
            make: || {
                count += 1;
                count
            },
        };
        [sum, calls.take(3).sum()]
    }

    struct Doubled<I>(I);

    impl<I: Iterator<Item = usize>> Iterator for Doubled<I> {
        type Item = usize;

        fn next(&mut self) -> Option<usize> {
            Some(2 * self.0.next()?)
        }
    }

    struct Calls<F> {
        make: F,
    }

    impl<F: FnMut() -> usize> Iterator for Calls<F> {
        type Item = usize;

        fn next(&mut self) -> Option<usize> {
            Some((self.make)())
        }
    }
}
