//! The kernel language means what Rust means, except where it fixes what Rust leaves open.
//!
//! Each kernel costs a C++ compilation, so one case checks many things and returns them all.

#![allow(
    clippy::manual_range_patterns,
    clippy::unnecessary_literal_unwrap,
    clippy::unnecessary_sort_by,
    clippy::cast_nan_to_int,
    clippy::unnecessary_map_on_constructor,
    clippy::double_ended_iterator_last,
    clippy::just_underscores_and_digits,
    clippy::mut_range_bound,
    clippy::needless_borrows_for_generic_args,
    clippy::type_complexity,
    clippy::unnecessary_cast,
    reason = "unusual spellings are what is tested"
)]

#[macro_use]
mod oracle;

mod bit_fields;
mod captures;
mod casts;
mod closures;
mod constants;
mod control_flow;
mod evaluation_order;
mod floats;
mod generics;
mod integers;
mod iterators;
mod limits;
mod names;
mod nvidia;
mod operators;
mod options;
mod other_crates;
mod patterns;
mod promotion;
mod resolution;
mod shadowing;
mod slices;
mod types;
