//! Runs kernels as a chain of named steps, event after event.
//!
//! A [`Chain`] says what to queue for one event. A [`Runner`] supplies the streams and memory, overlaps events,
//! and deals with overflows and faults, as its [`Config`] asks. `docs/chains.md` is the manual.
//!
//! ```
//! use isokern::prelude::*;
//! use isokern_chain::{Chain, Config, Result, Run, Runner, Step};
//!
//! struct Square;
//!
//! #[kernel]
//! impl Kernel for Square {
//!     fn thread(t: Thread, values: Out<u32>) {
//!         for (_, value) in t.own(values) {
//!             *value *= *value;
//!         }
//!     }
//! }
//!
//! struct Squares;
//!
//! impl Chain for Squares {
//!     type Input = [u32];
//!     type Output = Vec<u32>;
//!     const STEPS: &[Step] = &[Step::new("square")];
//!
//!     async fn run(&self, run: &Run, numbers: &[u32]) -> Result<Vec<u32>> {
//!         let step = run.step("square")?;
//!         let mut values = step.upload("values", numbers)?;
//!         let parts = step.spread(numbers.len(), |lane| {
//!             launch!(lane, Square, Grid::auto(), (values.slice_mut(lane.items())?))?;
//!             Ok(())
//!         })?;
//!         step.after(&parts, 0..numbers.len())?;
//!         Ok(step.download(&values)?.read().await?.to_vec())
//!     }
//! }
//!
//! let mut runner = Runner::new(Squares, &Device::from_env()?, &Config::new().streams(2))?;
//! assert_eq!(runner.run(&[1, 2, 3])?.output, [1, 4, 9]);
//! # Ok::<(), isokern_chain::Error>(())
//! ```

mod chain;
mod config;
mod error;
mod event;
mod inspect;
mod launch_sizes;
mod monitor;
mod plan;
mod pool;
mod runner;
mod size;
mod tune;

pub use chain::{Chain, Step};
pub use config::Config;
pub use error::{Error, Result};
pub use event::{Array, Capacity, Done, Download, Lane, Run};
pub use inspect::{Difference, Dump, Profile, Table};
pub use launch_sizes::LaunchSizes;
pub use monitor::Fault;
pub use pool::{PinnedPool, Pooled};
pub use runner::{Finished, MemoryUse, Runner};
pub use size::{Size, size_class};
pub use tune::{Tuned, Tuner};
