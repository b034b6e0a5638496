//! Operators, conversions and iteration on users' types.

use std::cmp::Ordering;
use std::ops::{Add, AddAssign, BitOr, Div, Index, IndexMut, Mul, MulAssign, Neg, Not, Shl, Sub};

use super::oracle::{arrays, pairs};

same_as_rust! {
    #[over(arrays::<4>())]
    fn arithmetic_operators_call_their_impls(values: [i32; 4]) -> ([[f32; 2]; 5], f32) {
        let [a, b, c, d] = values.map(|value| value as f32 / 3.0);
        let (u, v) = (Vector([a, b]), Vector([c, d]));
        let mut w = u;
        w += v;
        w *= 1.5;
        w[1] -= u[0];
        let mut list = [u, v];
        list[usize::from(a > b)] += w;
        ([(u + v * 2.0).0, (3.0 * -u).0, (&u - &v).0, (w / 7.0).0, list[0].0], u * v)
    }

    #[derive(Clone, Copy)]
    struct Vector([f32; 2]);

    impl Add for Vector {
        type Output = Self;
        fn add(self, other: Self) -> Self {
            Self([self[0] + other[0], self[1] + other[1]])
        }
    }

    impl Sub for &Vector {
        type Output = Vector;
        fn sub(self, other: Self) -> Vector {
            *self + -*other
        }
    }

    impl Mul<f32> for Vector {
        type Output = Self;
        fn mul(self, factor: f32) -> Self {
            Self(self.0.map(|x| x * factor))
        }
    }

    impl Mul<Vector> for f32 {
        type Output = Vector;
        fn mul(self, vector: Vector) -> Vector {
            vector * self
        }
    }

    impl Mul for Vector {
        type Output = f32;
        fn mul(self, other: Self) -> f32 {
            self[0] * other[0] + self[1] * other[1]
        }
    }

    impl Div<f32> for Vector {
        type Output = Self;
        fn div(self, divisor: f32) -> Self {
            Self([self[0] / divisor, self[1] / divisor])
        }
    }

    impl Neg for Vector {
        type Output = Self;
        fn neg(self) -> Self {
            self * -1.0
        }
    }

    impl AddAssign for Vector {
        fn add_assign(&mut self, other: Self) {
            *self = *self + other;
        }
    }

    impl MulAssign<f32> for Vector {
        fn mul_assign(&mut self, factor: f32) {
            self.0 = (*self * factor).0;
        }
    }

    impl Index<usize> for Vector {
        type Output = f32;
        fn index(&self, i: usize) -> &f32 {
            &self.0[i]
        }
    }

    impl IndexMut<usize> for Vector {
        fn index_mut(&mut self, i: usize) -> &mut f32 {
            &mut self.0[i]
        }
    }
}

same_as_rust! {
    #[over(pairs(0..7))]
    fn comparisons_and_conversions_call_their_impls((a, b): (u8, u8)) -> ([bool; 7], u8, u32) {
        let (x, y): (Bits, Bits) = (Bits::from(a), b.into());
        ([x == y, x != y, x < y, x <= y, x > y, x >= y, Some(x) == Some(y)], (!x | y << 2).0, u32::from(x))
    }

    #[derive(Clone, Copy)]
    struct Bits(u8);

    impl PartialEq for Bits {
        fn eq(&self, other: &Self) -> bool {
            self.0.count_ones() == other.0.count_ones()
        }
    }

    impl PartialOrd for Bits {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            if self.0 == 6 { None } else { Some(self.0.count_ones().cmp(&other.0.count_ones())) }
        }
    }

    impl From<u8> for Bits {
        fn from(bits: u8) -> Self {
            Self(bits)
        }
    }

    impl From<Bits> for u32 {
        fn from(bits: Bits) -> u32 {
            1000 + u32::from(bits.0)
        }
    }

    impl Not for Bits {
        type Output = Self;
        fn not(self) -> Self {
            Self(self.0 ^ 0b111)
        }
    }

    impl BitOr for Bits {
        type Output = Self;
        fn bitor(self, other: Self) -> Self {
            Self(self.0 | other.0)
        }
    }

    impl Shl<u32> for Bits {
        type Output = Self;
        fn shl(self, count: u32) -> Self {
            Self(self.0 << count)
        }
    }
}

same_as_rust! {
    #[over(1..30)]
    fn a_users_iterator_drives_loops_and_adaptors(start: u32) -> [u32; 4] {
        let mut peak = 0;
        for n in Collatz(start) {
            peak = peak.max(n);
        }
        let mut sequence = Collatz(start);
        let first = sequence.next().unwrap_or(0);
        [peak, first, sequence.count() as u32, Collatz(start).filter(|n| n & 1 == 1).take(4).map(|n| n + 1).sum()]
    }

    struct Collatz(u32);

    impl Iterator for Collatz {
        type Item = u32;
        fn next(&mut self) -> Option<u32> {
            if self.0 == 1 {
                return None;
            }
            self.0 = if self.0 & 1 == 0 { self.0 / 2 } else { 3 * self.0 + 1 };
            Some(self.0)
        }
    }
}
