//! The iterators that GPUs use in place of the standard library's, whose code is out of the macros' reach.
//!
//! The CPU runs the standard ones, so these must give the same items, leave a borrowed iterator in the same state and
//! call the same closures in the same order. They also skip items at once wherever the standard ones do.
//!
//! Each iterator is a struct with a table of functions, which lowering looks up by the type that really arrives.
//! `next_back`, `nth_back` and `len` are only lowered where rustc has allowed their use.

/// Declares an iterator's struct, and which functions of its module stand for which methods.
macro_rules! iterator {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident { $($(#[$field_attribute:meta])* pub $field:ident: $ty:ty,)* }
        $($method:ident => $function:ident,)*
    ) => {
        $(#[$attribute])*
        pub struct $name { $($(#[$field_attribute])* pub $field: $ty,)* }

        impl $crate::Value for $name {
            fn __type() -> isokern_ir::Type {
                use isokern_ir::source::{Fact, Operator};
                use $crate::__private::{Kind, record, variant};

                let fields = vec![$((stringify!($field), <$ty as $crate::Value>::__type())),*];
                let variants = vec![variant("", 0, fields)];
                record::<Self>(stringify!($name), Kind::Struct, variants, |method| match method {
                    $(Operator::$method => vec![(None, Fact::Callee($crate::library::callee!($function)))],)*
                    _ => Vec::new(),
                })
            }
        }
    };
}

mod chain;
mod chunks;
mod cycle;
mod elements;
mod enumerate;
mod filter_map;
mod flatten;
mod from_fn;
mod fuse;
mod inspect;
mod items;
mod map;
mod map_while;
mod once;
mod passing;
mod peekable;
mod rchunks;
mod repeat;
mod rev;
mod skip;
mod split;
mod step_by;
mod take;
mod take_while;
mod windows;
mod zip;

pub use chain::Chain;
pub use chunks::{chunks_of, exact_chunks_of};
pub use cycle::{Cycle, Restartable};
pub use elements::iterate_array;
pub use enumerate::Enumerate;
pub use filter_map::FilterMap;
pub use flatten::Flatten;
pub use from_fn::FromFn;
pub use fuse::Fuse;
pub use inspect::Inspect;
pub use items::{Items, iterate_slice};
pub use map::Map;
pub use map_while::MapWhile;
pub use once::{iterate_option, iterate_result};
pub use passing::Passing;
pub use peekable::{Peekable, peek};
pub use rchunks::rchunks_of;
pub use repeat::Repeat;
pub use rev::Rev;
pub use skip::Skip;
pub use split::{Cut, limited, split_of};
pub use step_by::StepBy;
pub use take::Take;
pub use take_while::TakeWhile;
pub use windows::windows_of;
pub use zip::{Zip, pair_up};

use super::intrinsics::{Any, item_at_or, nth_back_or, nth_or, reach_or};
pub use super::intrinsics::{next, next_back, remaining as len};
use crate::device;

/// A slice of any type.
type Run = &'static [Any];

/// What is known of an iterator's items without taking any. The flags follow from its type, so they fold away.
#[device(crate = crate)]
#[derive(Clone, Copy)]
pub struct Reach {
    /// How many are left, if one of the flags is set.
    pub len: usize,
    /// Whether the standard `zip` fetches them by their index.
    pub by_index: bool,
    /// Whether nothing can tell that one was taken: no closure runs, and no borrowed iterator moves.
    pub is_pure: bool,
}

#[device(crate = crate)]
impl Reach {
    /// That of an iterator which has to be run.
    pub fn unknown() -> Self {
        Self { len: 0, by_index: false, is_pure: false }
    }

    /// That of a range, or of the parts of a slice.
    pub fn direct(len: usize) -> Self {
        Self { len, by_index: true, is_pure: true }
    }

    /// That of an adaptor which gives its items in order only.
    pub fn in_order(len: usize, is_pure: bool) -> Self {
        Self { len, by_index: false, is_pure }
    }
}

#[device(crate = crate)]
pub fn reach(iterator: &Any) -> Reach {
    reach_or(iterator, |_: &Any| Reach::unknown())
}

/// The item that is `index` from the front, which stays where it is. The reach must be `by_index`.
#[device(crate = crate)]
pub fn item_at(iterator: &mut Any, index: usize) -> Any {
    item_at_or(iterator, index, |_: &mut Any, _: usize| -> Any { unreachable!() })
}

#[device(crate = crate)]
pub fn nth(iterator: &mut Any, n: usize) -> Option<Any> {
    nth_or(iterator, n, |iterator: &mut Any, n: usize| nth_one_by_one(iterator, n))
}

#[device(crate = crate)]
pub fn nth_back(iterator: &mut Any, n: usize) -> Option<Any> {
    nth_back_or(iterator, n, |iterator: &mut Any, n: usize| nth_back_one_by_one(iterator, n))
}

#[device(crate = crate)]
fn nth_one_by_one(iterator: &mut Any, n: usize) -> Option<Any> {
    for _ in 0..n {
        next(iterator)?;
    }
    next(iterator)
}

#[device(crate = crate)]
fn nth_back_one_by_one(iterator: &mut Any, n: usize) -> Option<Any> {
    for _ in 0..n {
        next_back(iterator)?;
    }
    next_back(iterator)
}
