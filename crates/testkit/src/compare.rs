//! Runs one closure on every device, and compares what it returns.

use std::error::Error;
use std::fmt;

use isokern::Device;

use crate::devices::{self, ONLY};
use crate::output::{Difference, Output};

/// What a compared closure returns. Any error is a failure of the test.
pub type Outcome<O> = Result<O, Box<dyn Error>>;

/// Checks that `run` gives the same bits on every backend, block size and schedule.
pub fn same_everywhere<O: Output>(run: impl Fn(&Device) -> Outcome<O>) -> Result<Agreed<O>, Mismatch> {
    Comparison::new().run(run)
}

/// Checks that `run` gives the bits of `expected` on every backend, block size and schedule.
pub fn same_as<O: Output>(expected: O, run: impl Fn(&Device) -> Outcome<O>) -> Result<Agreed<O>, Mismatch> {
    Comparison::new().run_against(expected, run)
}

/// The options behind [`same_everywhere`] and [`same_as`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Comparison {
    block_sizes: Vec<usize>,
    seeds: u64,
    ulps: u64,
}

impl Default for Comparison {
    fn default() -> Self {
        Self { block_sizes: vec![1, 96, 7, 64], seeds: 1, ulps: 0 }
    }
}

impl Comparison {
    /// Bit for bit, with each kernel's preferred block size and with 1, 7, 64 and 96 threads.
    pub fn new() -> Self {
        Self::default()
    }

    /// The sizes to try besides the preferred one. Each applies to the launches that leave the choice, if
    /// their kernel [leaves it too](isokern::Entry::leeway) and allows that size.
    pub fn block_sizes(self, sizes: impl IntoIterator<Item = usize>) -> Self {
        Self { block_sizes: sizes.into_iter().collect(), ..self }
    }

    /// How many seeds the `check` backend tries for each block size; at least 1. Each gives two schedules.
    pub fn seeds(self, seeds: u64) -> Self {
        Self { seeds: seeds.max(1), ..self }
    }

    /// Lets a float be this many representable values away from the expected one.
    pub fn within_ulps(self, ulps: u64) -> Self {
        Self { ulps, ..self }
    }

    /// Compares every device with the CPU.
    pub fn run<O: Output>(&self, run: impl Fn(&Device) -> Outcome<O>) -> Result<Agreed<O>, Mismatch> {
        self.compare(None, &run)
    }

    /// Compares every device with a value that plain Rust has worked out.
    pub fn run_against<O: Output>(
        &self,
        expected: O,
        run: impl Fn(&Device) -> Outcome<O>,
    ) -> Result<Agreed<O>, Mismatch> {
        self.compare(Some(expected), &run)
    }

    fn compare<O: Output>(
        &self,
        expected: Option<O>,
        run: &dyn Fn(&Device) -> Outcome<O>,
    ) -> Result<Agreed<O>, Mismatch> {
        let plan = devices::plan(&self.block_sizes, self.seeds).map_err(Mismatch)?;
        let source = if expected.is_some() { "in plain Rust" } else { "on cpu" };
        let mut first: Option<O> = None;
        for (selector, device) in &plan {
            let output =
                run(device).map_err(|error| Mismatch::on(selector, format!("on {selector}, {error}")))?;
            let reference = expected.as_ref().or(first.as_ref());
            if let Some(Difference { path, found, expected }) =
                reference.and_then(|reference| output.__difference(reference, self.ulps))
            {
                let what = format!("output{path} is {found} on {selector}, but {expected} {source}");
                return Err(Mismatch::on(selector, what));
            }
            first.get_or_insert(output);
        }
        let devices = plan.into_iter().map(|(selector, _)| selector).collect();
        Ok(Agreed { output: first.expect("the CPU is always compared"), devices })
    }
}

/// A comparison that held.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Agreed<O> {
    /// What the CPU gave, for further checks.
    pub output: O,
    /// The selector of each device that was compared.
    pub devices: Vec<String>,
}

/// A comparison that failed. Inside `proptest!`, `?` turns it into a failure that shrinks.
#[derive(Clone)]
pub struct Mismatch(String);

impl Mismatch {
    fn on(selector: &str, what: String) -> Self {
        let thread = std::thread::current();
        let test = thread.name().filter(|&name| name != "main").unwrap_or_default();
        let seed = std::env::var("PROPTEST_RNG_SEED").map(|seed| format!("PROPTEST_RNG_SEED={seed} "));
        Self(format!("{what}\nreplay: {}{ONLY}={selector} cargo test {test}\n", seed.unwrap_or_default()))
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

// `unwrap` shows this form, and should be as readable.
impl fmt::Debug for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for Mismatch {}
