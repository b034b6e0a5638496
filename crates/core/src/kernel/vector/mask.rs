//! A condition for each lane.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not};

use super::{Lanes, lanes};
use crate::{Data, device};

/// A `bool` for each lane, as comparisons of [`Lanes`] give. Masks combine with `&`, `|`, `^` and `!`.
///
/// What [`any`](Self::any) and [`all`](Self::all) return depends on the number of lanes. For results that do
/// not, use them only to skip work that would change no lane.
#[device(crate = crate)]
#[derive(Clone, Copy, Debug)]
pub struct Mask {
    /// All ones or all zeros, which is what vector comparisons produce.
    bits: Lanes<i32>,
}

#[device(crate = crate)]
impl Mask {
    /// Lane `k` gets `holds(k)`, from lane 0 up.
    pub fn from_fn(mut holds: impl FnMut(usize) -> bool) -> Self {
        Self { bits: Lanes::from_fn(|lane| -(holds(lane) as i32)) }
    }

    /// The same condition in every lane.
    pub fn splat(holds: bool) -> Self {
        Self::from_fn(|_| holds)
    }

    /// The condition of one lane, which must be below [`lanes()`].
    #[track_caller]
    pub fn get(self, lane: usize) -> bool {
        self.bits.get(lane) < 0
    }

    /// Changes one lane, which must be below [`lanes()`].
    #[track_caller]
    pub fn set(&mut self, lane: usize, holds: bool) {
        self.bits.set(lane, -(holds as i32));
    }

    /// The lanes of `then` where the condition holds, and those of `otherwise` elsewhere.
    pub fn select<T: Data>(self, then: Lanes<T>, otherwise: Lanes<T>) -> Lanes<T> {
        Lanes::from_fn(|lane| {
            let (then, otherwise) = (then.get(lane), otherwise.get(lane));
            if self.get(lane) { then } else { otherwise }
        })
    }

    /// Whether the condition holds in any lane.
    pub fn any(self) -> bool {
        let mut bits = 0;
        for lane in 0..lanes() {
            bits |= self.bits.get(lane);
        }
        bits < 0
    }

    /// Whether the condition holds in every lane.
    pub fn all(self) -> bool {
        !(!self).any()
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $sign:tt, $assign:ident $assign_method:ident;)*) => {$(
        #[device(crate = crate)]
        impl $operator for Mask {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self { bits: self.bits $sign other.bits }
            }
        }

        #[device(crate = crate)]
        impl $assign for Mask {
            fn $assign_method(&mut self, other: Self) {
                *self = *self $sign other;
            }
        }
    )*};
}

operators! {
    BitAnd bitand &, BitAndAssign bitand_assign;
    BitOr bitor |, BitOrAssign bitor_assign;
    BitXor bitxor ^, BitXorAssign bitxor_assign;
}

#[device(crate = crate)]
impl Not for Mask {
    type Output = Self;

    fn not(self) -> Self {
        Self { bits: !self.bits }
    }
}
