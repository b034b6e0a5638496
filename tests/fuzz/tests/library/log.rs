//! What a case writes. Several closures can hold the log at once, so it shows the order of their calls.

use std::cell::Cell;
use std::cmp::Ordering;

use isokern::prelude::*;

/// The number of words that were logged, and then the words. Late ones are mixed into the last.
pub type Log = [Cell<u64>];

pub const LOG_LEN: usize = 32;

#[device]
fn mix(earlier: u64, word: u64) -> u64 {
    earlier * 0x9e37_79b9_7f4a_7c15 + word + 1
}

#[device]
#[inline(never)]
fn append(log: &Log, word: u64) {
    let count = log[0].get() + 1;
    log[0].set(count);
    if (count as usize) < LOG_LEN {
        log[count as usize].set(word);
    } else {
        log[LOG_LEN - 1].set(mix(log[LOG_LEN - 1].get(), word));
    }
}

#[device]
pub fn note<T: Digest>(log: &Log, value: T) {
    append(log, value.digest());
}

/// Logs a value with the number of the closure that saw it. The result looks random, and depends on the value alone.
#[device]
pub fn probe<T: Digest>(log: &Log, closure: u64, value: T) -> u64 {
    let word = value.digest();
    append(log, closure << 56 ^ word);
    mix(word + closure, 0) >> 40
}

/// A value that can be logged. A number is its bits.
#[device]
pub trait Digest {
    fn digest(self) -> u64;
}

macro_rules! digests {
    ($(impl[$($generics:tt)*] $ty:ty, |$value:ident| $body:block)*) => {$(
        #[device]
        impl<$($generics)*> Digest for $ty {
            fn digest(self) -> u64 {
                let $value = self;
                $body
            }
        }
    )*};
    ($($ty:ty)*) => { digests!($(impl[] $ty, |value| { value as u64 })*); };
}

digests!(bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
digests! {
    impl[] f32, |value| { value.to_bits() as u64 }
    impl[] f64, |value| { value.to_bits() }
    impl[] (), |value| { 0 }
    impl[] Ordering, |order| { order as i8 as u64 }
    impl[T: Digest + Copy] &T, |value| { T::digest(*value) }
    impl[A: Digest, B: Digest] (A, B), |pair| { mix(pair.0.digest(), pair.1.digest()) }
    impl[T: Digest] Option<T>, |option| { if let Some(value) = option { value.digest() + 1000 } else { 999 } }
    impl[T: Digest, E: Digest] Result<T, E>, |result| {
        match result {
            Ok(value) => value.digest() + 2000,
            Err(error) => error.digest() + 3000,
        }
    }
    impl[T: Digest + Copy, const N: usize] [T; N], |items| { digest_of_slice(&items) }
    impl[T: Digest + Copy] &[T], |items| { digest_of_slice(items) }
}

#[device]
fn digest_of_slice<T: Digest + Copy>(mut items: &[T]) -> u64 {
    let mut word = 0;
    while let [first, rest @ ..] = items {
        word = mix(word, T::digest(*first));
        items = rest;
    }
    word
}
