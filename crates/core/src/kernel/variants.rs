//! `Option` and enums with fields as `Data`.
//!
//! Their fields are [`AnyBits`], so rustc finds no spare value in them for the tag, and puts that first. A device reads
//! the first byte, and writes zeros over all else that is no field. Rust does not promise this layout, so constants
//! have the compiler confirm it.

use std::sync::{Mutex, MutexGuard};

use super::{AnyBits, Data};
use crate::backend::lock;

/// The first byte of a value. As a constant, this does not compile if that is padding.
///
/// # Safety
///
/// Outside a constant, that byte is no padding.
pub const unsafe fn first_byte<E>(value: &E) -> u8 {
    // SAFETY: the caller's promise.
    unsafe { *(&raw const *value).cast() }
}

/// Where a field starts in a value.
///
/// # Safety
///
/// It is a part of that value.
pub const unsafe fn offset_in<E, F: AnyBits>(value: &E, field: &F) -> usize {
    // SAFETY: the caller's promise.
    unsafe { (&raw const *field).byte_offset_from_unsigned(value) }
}

/// The fields of different variants overlap, so atomics of their sizes would race with each other.
fn exclude_others<E>(at: *const E) -> MutexGuard<'static, ()> {
    #[repr(align(64))]
    struct Stripe(Mutex<()>);
    static STRIPES: [Stripe; 251] = [const { Stripe(Mutex::new(())) }; _];
    lock(&STRIPES[at.addr() % STRIPES.len()].0)
}

/// `Data::__load` for an enum with fields.
///
/// # Safety
///
/// As for `Data::__load`.
pub unsafe fn load_variant<E: Data>(from: *const E) -> E {
    let _alone = exclude_others(from);
    // SAFETY: the caller's promise, and each store takes the same lock.
    unsafe { from.read() }
}

/// `Data::__store` for an enum with fields. `store_fields` stores each of them.
///
/// # Safety
///
/// As for `Data::__store`, and the enum has the layout that this module describes.
pub unsafe fn store_variant<E: Data>(to: *mut E, value: &E, store_fields: impl FnOnce()) {
    let _alone = exclude_others(to);
    // SAFETY: the caller's promise, and each other access takes the same lock.
    unsafe {
        to.write_bytes(0, 1);
        to.cast::<u8>().write(first_byte(value));
    }
    store_fields();
}

/// Where the field of a `Some` starts, if `T` is [`AnyBits`].
pub(super) const fn offset_in_option<T>() -> usize {
    size_of::<Option<T>>() - size_of::<T>()
}

const fn confirm_option<T: Copy>(value: T) {
    let some = Some(value);
    let Some(field) = &some else { unreachable!() };
    // SAFETY: this only runs as a constant, and the field is part of the option.
    unsafe {
        assert!(first_byte(&None::<T>) == 0 && first_byte(&some) == 1);
        assert!((&raw const *field).byte_offset_from_unsigned(&some) == offset_in_option::<T>());
    }
}

const _: () = {
    #[derive(Clone, Copy)]
    #[repr(align(64))]
    struct Line(#[allow(dead_code)] u8);
    confirm_option(());
    confirm_option([7u8; 3]);
    confirm_option((7u8, 7.0f32));
    confirm_option(7u64);
    confirm_option(7u128);
    confirm_option(Line(7));
};

// SAFETY: zeros are `None`, and the field takes any bits.
unsafe impl<T: AnyBits> Data for Option<T> {
    unsafe fn __load(from: *const Self) -> Self {
        // SAFETY: the caller's promise.
        unsafe { load_variant(from) }
    }

    unsafe fn __store(to: *mut Self, value: Self) {
        // SAFETY: the caller's promise, and the layout is confirmed above.
        unsafe {
            store_variant(to, &value, || {
                if let Some(field) = value {
                    T::__store(to.byte_add(offset_in_option::<T>()).cast(), field);
                }
            });
        }
    }
}
crate::__pass_by_value!([<T: AnyBits>] Option<T> []);
