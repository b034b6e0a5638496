//! Property tests for isokern kernels, which mean something on a machine without a GPU.
//!
//! [`same_everywhere`] runs a closure on the CPU, on the `check` backend and on any GPU, over several block
//! sizes, warp widths and schedules, and compares the outputs bit for bit. [`same_as`] also compares them with
//! what plain Rust gives. The [`strategy`] module makes inputs.
//!
//! ```
//! use isokern::prelude::*;
//! use isokern_testkit::{config, same_as, strategy};
//! use proptest::prelude::*;
//!
//! struct Halve;
//!
//! #[kernel]
//! impl Kernel for Halve {
//!     fn thread(t: Thread, x: &[f32], y: Out<f32>) {
//!         for (i, y) in t.own(y) {
//!             *y = x[i] / 2.0;
//!         }
//!     }
//! }
//!
//! proptest!(config(), |(x in strategy::buffers(strategy::awkward::<f32>()))| {
//!     same_as(x.iter().map(|x| x / 2.0).collect(), |device| {
//!         let (stream, mut y) = (device.stream()?, device.alloc::<f32>(x.len())?);
//!         launch!(stream, Halve, Grid::auto(), (&device.upload(&x)?, &mut y))?;
//!         Ok(stream.download(&y)?)
//!     })?;
//! });
//! ```
//!
//! | Variable | Meaning |
//! |---|---|
//! | `ISOKERN_TEST_REQUIRE` | backends, such as `cuda,hip`, whose absence is a failure; so is that of one in `ISOKERN_BACKEND` |
//! | `ISOKERN_TEST_ONLY` | one selector, such as `check:warp=64,block=96`, to run instead of all the others |

#[cfg(doctest)]
#[doc = include_str!("../../../docs/testing.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/guide.md")]
struct Guide;

mod compare;
mod devices;
mod output;
pub mod strategy;

use proptest::test_runner::{Config, RngSeed};

pub use compare::{Agreed, Comparison, Mismatch, Outcome, same_as, same_everywhere};
pub use output::Output;

/// Settings for `proptest!` that suit CI: 32 cases from a fixed seed, so that a failure comes back on every
/// run. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` override them.
pub fn config() -> Config {
    let (usual, is_set) = (Config::default(), |name| std::env::var_os(name).is_some());
    Config {
        cases: if is_set("PROPTEST_CASES") { usual.cases } else { 32 },
        rng_seed: if is_set("PROPTEST_RNG_SEED") { usual.rng_seed } else { RngSeed::Fixed(1) },
        failure_persistence: None,
        ..usual
    }
}
