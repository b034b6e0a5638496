//! Orderings, conversions, and the free functions of `mem`, `cmp` and `array`.

use std::cmp::Ordering;
use std::num::Wrapping;

on_both_sides! {
    /// Values that tie can still be told apart.
    #[derive(Clone, Copy)]
    pub struct Keyed(pub u8, pub u8);

    impl PartialEq for Keyed {
        fn eq(&self, other: &Self) -> bool {
            self.0 % 3 == other.0 % 3
        }
    }

    impl Eq for Keyed {}

    impl TryFrom<i16> for Keyed {
        type Error = i16;

        fn try_from(value: i16) -> Result<Self, Self::Error> {
            if value % 2 == 0 { Ok(Self(value as u8, 0)) } else { Err(value / 2) }
        }
    }

    impl PartialOrd for Keyed {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            Some(self.cmp(other))
        }
    }

    impl Ord for Keyed {
        fn cmp(&self, other: &Self) -> Ordering {
            (self.0 % 3).cmp(&(other.0 % 3))
        }
    }
}

suite! {
    fn order(x, log) {
        let a = Keyed(x.a.u8, 1);
        let b = Keyed(x.b.u8, 2);
        let first = x.items[0].cmp(&x.items[1]);
        let second = x.items[2].cmp(&x.items[3]);
    }
    min { (a.min(b).1, x.a.i16.min(x.b.i16)) }
    max { (a.max(b).1, x.a.u64.max(x.b.u64)) }
    clamp { a.clamp(b, Keyed(x.c.u8, 3)).1 }
    cmp { (a.cmp(&b), (x.a.bool, x.a.i8).cmp(&(x.b.bool, x.b.i8))) }
    partial_cmp { (a.partial_cmp(&b), [x.a.f32, x.c.f32].partial_cmp(&[x.b.f32, 1.0])) }
    is_eq { first.is_eq() }
    is_ne { first.is_ne() }
    is_lt { first.is_lt() }
    is_le { first.is_le() }
    is_gt { first.is_gt() }
    is_ge { first.is_ge() }
    reverse { first.reverse() }
    then { first.then(second) }
    then_with { first.then_with(|| { note(log, second); second }) }
}

suite! {
    fn functions(x, log) {
        let mut a = x.items;
        let mut b = [x.b.i32; 8];
    }
    swap { std::mem::swap(&mut a, &mut b); (a, b) }
    replace { (std::mem::replace(&mut a, b), a) }
    take { (std::mem::take(&mut a), a) }
    min { std::cmp::min(Keyed(x.a.u8, 1), Keyed(x.b.u8, 2)).1 }
    max { std::cmp::max(Keyed(x.a.u8, 1), Keyed(x.b.u8, 2)).1 }
    from_fn { std::array::from_fn::<u64, 5, _>(|at| probe(log, 1, a[at])) }
    black_box { std::hint::black_box(a) }
    size_of { (size_of::<(u8, u32)>(), std::mem::size_of::<[u16; 3]>()) }
    align_of { (align_of::<(u8, u32)>(), std::mem::align_of::<[u16; 3]>()) }
}

suite! {
    fn conversions(x, log) {}
    from { (i64::from(x.a.i8), (f64::from(x.a.u32), u8::from(x.a.bool))) }
    into { let wide: (i32, f32) = (x.a.u16.into(), x.a.i16.into()); wide }
    default { (<(u8, f32)>::default(), Option::<i64>::default()) }
    clone { (x.items.clone(), x.a.f64.clone()) }
    try_from { ((u8::try_from(x.a.i16).ok(), i64::try_from(x.a.u64).ok()), (usize::try_from(x.a.i8).ok(), i32::try_from(x.a.i64).ok())) }
    try_into { let pair: (Result<u64, _>, Result<bool, _>) = (x.a.u8.try_into(), (x.a.i32 % 3).try_into()); (pair.0.ok(), pair.1.ok()) }
    to_an_array { (<[i32; 3]>::try_from(&x.items[..x.len]).ok(), <&[i32; 2]>::try_from(&x.items[x.len..]).ok()) }
    to_a_mutable_array { let mut all = x.items; if let Ok(two) = <&mut [i32; 2]>::try_from(&mut all[x.len..]) { two[1] = 9; } all }
    by_a_marked_impl { Keyed::try_from(x.a.i16).map(|keyed| keyed.0) }
}

suite! {
    fn wrapping(x, log) {
        let mut a = Wrapping(x.a.i8);
        let b = Wrapping(x.b.i8);
        let n = x.counts[0];
    }
    reverse_bits { a.reverse_bits().0 }
    arithmetic { [a + b, a - b, a * b, -a, !a, a & b, a | b, a ^ b, a << n, a >> n].map(|it| it.0) }
    division { if b.0 == 0 { (0, 0) } else { ((a / b).0, (a % b).0) } }
    updates { a += b; a *= b; a -= b; a ^= b; a <<= n; a.0 }
    comparisons { ((a == b, a < b), a.max(b).0) }
}
