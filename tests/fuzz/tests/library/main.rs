//! Each method that kernels have from the standard library, against the standard one.
//!
//! A suite has one case for each method. A case is compiled twice, marked and plain, and both run on the same random
//! inputs. They must log the same words, from their closures too, or both fail.

#![allow(
    clippy::all,
    for_loops_over_fallibles,
    deprecated,
    unused_assignments,
    unused_braces,
    unused_parens,
    unused_mut,
    unused_variables,
    reason = "a case calls what it tests, however odd"
)]

#[macro_use]
mod suite;

mod coverage;
mod floats;
mod input;
mod integers;
mod iterators;
mod log;
mod options;
mod others;
mod ranges;
mod slices;
mod stacks;
