//! A generated kernel with its oracle: what is launched, and what must come of it.

use fastrand::Rng;
use isokern::prelude::*;
use isokern_fuzz_generator::Features;

use crate::data::{Input, TEAM_SIZE, TOTALS, Trace};
use crate::kernel::{Apply, Subject, Teamwork, Together};
use crate::panics::line_of_panic;
use crate::team;

const INPUTS: usize = 48;

/// A failure ends a launch, so each failing input needs its own. A case gets this many.
const FAILING_INPUTS: usize = 2;

/// The sizes of blocks whose threads work together: alone, within a warp, and over two.
const BLOCK_SIZES: [usize; 6] = [1, 2, 5, 32, 33, TEAM_SIZE];
const BLOCKS: usize = 2;

/// How often the inputs of a block's failing threads are replaced, in search of a launch that passes.
const ATTEMPTS: usize = 8;

type Oracle = fn(&Input, &mut Trace);

/// The buffers of a launch.
pub(crate) struct Memory {
    pub inputs: Buffer<Input>,
    pub traces: Buffer<Trace>,
    pub totals: Buffer<u64>,
}

#[derive(Clone, Copy)]
enum Plain {
    Apart(Oracle),
    Together(team::Teamwork),
}

/// A generated kernel with its oracle.
#[derive(Clone, Copy)]
pub struct Case {
    pub(crate) seed: u64,
    pub(crate) features: Features,
    pub(crate) prepare: fn(&mut Memory) -> Launch,
    plain: Plain,
    /// The lines before the kernel's and the oracle's source.
    pub(crate) offsets: [u32; 2],
}

/// The inputs of one launch, and what the oracle makes of them.
pub(crate) struct Trial {
    pub inputs: Vec<Input>,
    pub outcome: Outcome,
}

pub(crate) enum Outcome {
    Passes {
        traces: Vec<Trace>,
        totals: Vec<u64>,
    },
    /// At one of these lines.
    Fails(Vec<u32>),
}

impl Case {
    /// A case whose threads keep to themselves. `offsets` are the lines before the subject's and the oracle's source.
    pub const fn apart<S: Subject>(seed: u64, features: Features, oracle: Oracle, offsets: [u32; 2]) -> Self {
        let prepare: fn(&mut Memory) -> Launch =
            |memory| prepare!(Apply<S>, Grid::blocks(1).with_block(32), (&memory.inputs, &mut memory.traces));
        Self { seed, features, prepare, plain: Plain::Apart(oracle), offsets }
    }

    /// A case whose threads work together.
    pub const fn together<S: Teamwork>(
        seed: u64,
        features: Features,
        oracle: team::Teamwork,
        offsets: [u32; 2],
    ) -> Self {
        let prepare: fn(&mut Memory) -> Launch = |memory| {
            let grid = Grid::blocks(BLOCKS).with_block(memory.inputs.len() / BLOCKS);
            prepare!(Together<S>, grid, (&memory.inputs, &mut memory.traces, &memory.totals))
        };
        Self { seed, features, prepare, plain: Plain::Together(oracle), offsets }
    }

    pub(crate) fn trials(&self) -> Vec<Trial> {
        let mut rng = Rng::with_seed(self.seed.rotate_left(32));
        match self.plain {
            Plain::Apart(oracle) => self.trials_apart(oracle, &mut rng),
            Plain::Together(oracle) => self.trials_together(oracle, &mut rng),
        }
    }

    /// One launch of all inputs that pass, and one each of a few that fail.
    fn trials_apart(&self, oracle: Oracle, rng: &mut Rng) -> Vec<Trial> {
        let mut inputs = Vec::new();
        let mut traces = Vec::new();
        let mut trials = Vec::new();
        for _ in 0..INPUTS {
            let input = Input::random(rng);
            let mut trace = Trace::default();
            match line_of_panic(|| oracle(&input, &mut trace)) {
                None => {
                    inputs.push(input);
                    traces.push(trace);
                }
                Some(line) => trials.push(Trial { inputs: vec![input], outcome: self.fails([line]) }),
            }
        }
        trials.truncate(FAILING_INPUTS);
        if !inputs.is_empty() {
            trials.insert(0, Trial { inputs, outcome: Outcome::Passes { traces, totals: TOTALS.into() } });
        }
        trials
    }

    /// The first launch that fails, if any does, and the first that passes.
    fn trials_together(&self, oracle: team::Teamwork, rng: &mut Rng) -> Vec<Trial> {
        let size = BLOCK_SIZES[rng.usize(..BLOCK_SIZES.len())];
        let mut inputs: Vec<_> = (0..BLOCKS * size).map(|_| Input::random(rng)).collect();
        let mut trials = Vec::new();
        for _ in 0..ATTEMPTS {
            let totals = TOTALS.map(team::Atomic::new);
            let mut traces = Vec::new();
            let mut lines = Vec::new();
            let mut failed = Vec::new();
            for (block, inputs) in inputs.chunks(size).enumerate() {
                match team::run_block(oracle, block, inputs, &totals) {
                    Ok(more) => traces.extend(more),
                    Err(failures) => {
                        lines.extend(failures.iter().map(|(_, line)| line));
                        failed.extend(failures.iter().map(|(thread, _)| block * size + thread));
                    }
                }
            }
            if failed.is_empty() {
                let totals = totals.iter().map(team::Atomic::get).collect();
                trials.push(Trial { inputs, outcome: Outcome::Passes { traces, totals } });
                break;
            }
            if trials.is_empty() {
                trials.push(Trial { inputs: inputs.clone(), outcome: self.fails(lines) });
            }
            for at in failed {
                inputs[at] = Input::random(rng);
            }
        }
        trials
    }

    fn fails(&self, lines: impl IntoIterator<Item = u32>) -> Outcome {
        Outcome::Fails(lines.into_iter().map(|line| line.wrapping_sub(self.offsets[1])).collect())
    }
}
