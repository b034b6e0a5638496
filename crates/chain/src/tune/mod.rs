//! Finding the launch sizes that suit a device, by trying them.

mod trial;

use std::fmt;
use std::num::{NonZeroU16, NonZeroUsize};
use std::time::Duration;

use isokern::{Device, MAX_BLOCK_SIZE};

use crate::error::require;
use crate::launch_sizes::Row;
use crate::{Chain, Config, LaunchSizes, Result};
use trial::{Choice, Times, Trials};

/// A size must save this share of a kernel's time, and this much time, to be told from noise.
const LEAST_GAIN: (f64, Duration) = (0.03, Duration::from_micros(2));

/// Times a chain's kernels at several launch sizes, and keeps the fastest.
///
/// It tries only the kernels of [`Chain::kernels`], and only sizes that each declares. A size with which the event
/// fails, or has another output, is rejected.
///
/// ```no_run
/// # use isokern_chain::{Chain, Config, Tuner};
/// # fn tune(chain: impl Chain<Input = [u32], Output = Vec<u32>>) -> Result<(), Box<dyn std::error::Error>> {
/// let device = isokern::Device::from_env()?;
/// let tuned = Tuner::new().run(chain, &device, &[1, 2, 3], |a, b| a == b)?;
/// std::fs::write("sizes.toml", tuned.sizes.to_string())?;
///
/// let config = Config::new().launch_sizes(std::fs::read_to_string("sizes.toml")?.parse()?);
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Tuner {
    config: Config,
    blocks: Option<Vec<usize>>,
    blocks_per_processor: Vec<u16>,
    repeats: usize,
}

impl Default for Tuner {
    fn default() -> Self {
        Self {
            config: Config::new(),
            blocks: None,
            blocks_per_processor: vec![1, 2, 4, 8, 16, 32],
            repeats: 5,
        }
    }
}

/// What a [`Tuner`] found. Its `Display` is a table of the kernels' times, and a line for each rejection.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuned {
    /// The sizes of the tuner's [`Config`], with the faster ones put in the section for the device's architecture.
    pub sizes: LaunchSizes,
    /// Each size that was rejected, and why.
    pub rejections: Vec<String>,
    choice: Choice,
    before: Times,
    after: Times,
}

impl Tuner {
    /// The default search, under the default [`Config`].
    pub fn new() -> Self {
        Self::default()
    }

    /// How to run the chain. Its launch sizes are the ones to beat.
    pub fn config(self, config: Config) -> Self {
        Self { config, ..self }
    }

    /// The threads per block to try. By default they are 1, 2, 4, … 32 warps.
    pub fn blocks(self, threads: impl IntoIterator<Item = usize>) -> Self {
        Self { blocks: Some(threads.into_iter().collect()), ..self }
    }

    /// The blocks per processor to try for automatic grids. By default they are 1, 2, 4, … 32.
    pub fn blocks_per_processor(self, blocks: impl IntoIterator<Item = u16>) -> Self {
        Self { blocks_per_processor: blocks.into_iter().collect(), ..self }
    }

    /// How many timed runs each size gets, after one to warm up. By default it is 5.
    pub fn repeats(self, repeats: usize) -> Self {
        Self { repeats, ..self }
    }

    /// Tunes `chain` for events like `input`. `is_same` compares two outputs; with floats, compare their bits.
    pub fn run<C: Chain>(
        &self,
        chain: C,
        device: &Device,
        input: &C::Input,
        is_same: impl Fn(&C::Output, &C::Output) -> bool,
    ) -> Result<Tuned> {
        let (candidates, kernels) = (self.candidates(device)?, chain.kernels());
        require(self.repeats > 0, || "tuning needs at least one repeat".into())?;
        require(!kernels.is_empty(), || "there is nothing to tune: `Chain::kernels` gives none".into())?;
        let (mut trials, before) = Trials::start(self, chain, device, input, &is_same)?;

        // One run times every kernel, so they all try a size at once.
        let (mut choice, mut best) = (Choice::new(), before.clone());
        for candidate in candidates {
            let mut tried = Choice::new();
            for kernel in kernels.iter().filter(|kernel| before.contains_key(&kernel.name())) {
                let leeway = kernel.leeway()?;
                let is_open = match candidate.block {
                    Some(threads) => leeway.block_size && kernel.block_size().allows([threads.get(), 1, 1]),
                    None => leeway.block_count,
                };
                if is_open {
                    let known = choice.get(&kernel.name()).copied().unwrap_or_default();
                    tried.insert(kernel.name(), candidate.or(known));
                }
            }
            let times = trials.time_the_sound(&mut tried)?;
            for (name, row) in tried.into_iter().filter(|(name, _)| times.contains_key(name)) {
                if gains(&name, &best, &times) {
                    best.insert(name.clone(), times[&name]);
                    choice.insert(name, row);
                }
            }
        }

        // The winners must also be right together, and win a second time.
        let after = loop {
            let times = trials.time_the_sound(&mut choice)?;
            let winners = choice.len();
            choice.retain(|name, _| gains(name, &before, &times));
            if choice.len() == winners {
                break times;
            }
        };
        Ok(Tuned { sizes: trials.sizes(&choice), rejections: trials.rejections, choice, before, after })
    }

    /// The blocks come first, as the best number of them depends on their size.
    fn candidates(&self, device: &Device) -> Result<Vec<Row>> {
        let warps = (0..6).map(|doublings| device.info().warp_size << doublings);
        let blocks =
            self.blocks.clone().unwrap_or(warps.filter(|&threads| threads <= MAX_BLOCK_SIZE).collect());
        require(blocks.iter().all(|threads| (1..=MAX_BLOCK_SIZE).contains(threads)), || {
            format!("the blocks to try are {blocks:?}, but a block has 1 to {MAX_BLOCK_SIZE} threads")
        })?;
        require(!self.blocks_per_processor.contains(&0), || "a processor cannot have 0 blocks".into())?;
        let block = |threads| Row { block: NonZeroUsize::new(threads), blocks_per_processor: None };
        let grid = |&blocks| Row { block: None, blocks_per_processor: NonZeroU16::new(blocks) };
        Ok(blocks.into_iter().map(block).chain(self.blocks_per_processor.iter().map(grid)).collect())
    }
}

fn gains(kernel: &str, old: &Times, new: &Times) -> bool {
    let times = old.get(kernel).zip(new.get(kernel));
    times.is_some_and(|(&old, &new)| new + old.mul_f64(LEAST_GAIN.0).max(LEAST_GAIN.1) <= old)
}

impl fmt::Display for Tuned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.before.keys().map(|name| name.chars().count()).fold("all kernels".len(), usize::max);
        let line = |name: &str, times: [Duration; 2]| {
            let [before, after] = times.map(|time| 1e3 * time.as_secs_f64());
            format!("\n{name:width$}{before:12.3}{after:12.3}")
        };
        write!(f, "{:width$}{:>12}{:>12}  new size", "kernel", "ms before", "ms after")?;
        for (name, &before) in &self.before {
            f.write_str(&line(name, [before, self.after.get(name).copied().unwrap_or_default()]))?;
            self.choice.get(name).map_or(Ok(()), |row| write!(f, "  {row}"))?;
        }
        f.write_str(&line("all kernels", [&self.before, &self.after].map(|times| times.values().sum())))?;
        self.rejections.iter().try_for_each(|rejection| write!(f, "\nrejected: {rejection}"))
    }
}
