//! Runs both sides of each case, and describes the first difference.

use std::cell::Cell;
use std::sync::Once;
use std::{fmt, panic};

use isokern::prelude::*;
use isokern::{Error, Result};
use isokern_fuzz_generator::{Side, case_source, shared_source};

use crate::data::{Input, TRACE_LEN, Trace};
use crate::kernel::{Apply, Subject};

const INPUTS: usize = 48;

/// A failure ends a launch, so each failing input needs its own. A case gets this many.
const FAILING_INPUTS: usize = 2;

type Oracle = fn(&Input, &mut Trace);

/// A generated kernel with its oracle.
#[derive(Clone, Copy)]
pub struct Case {
    seed: u64,
    prepare: fn(&Buffer<Input>, &mut Buffer<Trace>) -> Launch,
    oracle: Oracle,
    /// The lines before the kernel's and the oracle's source.
    offsets: [u32; 2],
}

/// What a case does with an input.
#[derive(Clone, Debug, PartialEq)]
enum Outcome {
    Records(Trace),
    FailsAtLine(u32),
}

/// The result of comparing cases.
#[derive(Default)]
pub struct Summary {
    /// A full report for each case and device that differ.
    pub differences: Vec<String>,
    /// How many values the oracles recorded.
    pub values: usize,
    /// How many inputs were run that must fail.
    pub failures: usize,
    agreed: usize,
    cases: usize,
    backends: Vec<&'static str>,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { differences, values, failures, agreed, cases, backends } = self;
        differences.iter().try_for_each(|difference| writeln!(f, "{difference}\n"))?;
        write!(f, "{agreed} of {cases} kernels agree with their oracles on {}", backends.join(", "))?;
        write!(f, " ({values} values, {failures} failing inputs)")
    }
}

/// Compares each case with its oracle on each device.
pub fn compare(cases: &[Case], devices: &[Device]) -> Summary {
    let backends = devices.iter().map(|device| device.info().backend).collect();
    let mut summary = Summary { cases: cases.len(), backends, ..Summary::default() };
    for case in cases {
        let launches = case.launches();
        for (_, outcome) in launches.iter().flatten() {
            match outcome {
                Outcome::Records(trace) => summary.values += trace.count,
                Outcome::FailsAtLine(_) => summary.failures += 1,
            }
        }
        let before = summary.differences.len();
        for device in devices {
            let difference = launches.iter().find_map(|expected| case.difference(device, expected));
            summary.differences.extend(difference.map(|difference| case.report(device, &difference)));
        }
        summary.agreed += usize::from(summary.differences.len() == before);
    }
    summary
}

impl Case {
    /// `offsets` are the lines before the subject's and the oracle's source.
    pub const fn new<S: Subject>(seed: u64, oracle: Oracle, offsets: [u32; 2]) -> Self {
        let prepare: fn(&Buffer<Input>, &mut Buffer<Trace>) -> Launch =
            |inputs, traces| prepare!(Apply<S>, Grid::blocks(1).with_block(32), (inputs, traces));
        Self { seed, prepare, oracle, offsets }
    }

    /// The inputs of each launch, with what the oracle makes of them.
    fn launches(&self) -> Vec<Vec<(Input, Outcome)>> {
        let rng = &mut fastrand::Rng::with_seed(self.seed.rotate_left(32));
        let inputs = (0..INPUTS).map(|_| Input::random(rng));
        let (passing, failing): (Vec<_>, Vec<_>) = inputs
            .map(|input| (input, self.ask_oracle(&input)))
            .partition(|(_, outcome)| matches!(outcome, Outcome::Records(_)));
        let failing = failing.into_iter().take(FAILING_INPUTS).map(|one| vec![one]);
        std::iter::once(passing).filter(|passing| !passing.is_empty()).chain(failing).collect()
    }

    fn ask_oracle(&self, input: &Input) -> Outcome {
        let (mut trace, oracle) = (Trace::default(), self.oracle);
        match line_of_panic(|| oracle(input, &mut trace)) {
            None => Outcome::Records(trace),
            Some(line) => Outcome::FailsAtLine(line.wrapping_sub(self.offsets[1])),
        }
    }

    fn run(&self, device: &Device, inputs: &[Input]) -> Result<Vec<Trace>> {
        let (stream, mut traces) = (device.stream()?, device.zeros(inputs.len())?);
        stream.submit(&(self.prepare)(&device.upload(inputs)?, &mut traces))?;
        stream.download(&traces)
    }

    fn difference(&self, device: &Device, expected: &[(Input, Outcome)]) -> Option<String> {
        let inputs: Vec<_> = expected.iter().map(|(input, _)| *input).collect();
        match self.run(device, &inputs) {
            Ok(traces) => traces.iter().zip(expected).find_map(|(trace, (input, outcome))| {
                let what = match outcome {
                    Outcome::Records(wanted) => first_difference(trace, wanted)?,
                    Outcome::FailsAtLine(line) => format!("it passes, but the oracle fails at line {line}"),
                };
                Some(format!("{what}\nfor {input:?}"))
            }),
            Err(Error::Kernel(failure)) => {
                let line = failure.line.wrapping_sub(self.offsets[0]);
                let oracle = match expected[0].1 {
                    Outcome::FailsAtLine(wanted) if wanted == line => return None,
                    Outcome::FailsAtLine(wanted) => format!("fails at line {wanted}\nfor {:?}", inputs[0]),
                    Outcome::Records(_) => "passes".into(),
                };
                Some(format!("{failure}\nthat is line {line} below, but the oracle {oracle}"))
            }
            Err(error) => Some(error.to_string()),
        }
    }

    fn report(&self, device: &Device, difference: &str) -> String {
        let (seed, backend) = (self.seed, device.info().backend);
        let source = case_source(seed, Side::Kernel);
        let numbered: String =
            (1..).zip(source.lines()).map(|(at, line)| format!("{at:3} {line}\n")).collect();
        format!(
            "seed {seed} differs on {backend}: {difference}\n\n{}\n{numbered}\n\
             replay: cargo xtask fuzz --seed {seed} --count 1 --backends {backend}",
            shared_source(seed, Side::Kernel)
        )
    }
}

fn first_difference(actual: &Trace, wanted: &Trace) -> Option<String> {
    let counts = format!("it records {} values and the oracle {}", actual.count, wanted.count);
    match (0..TRACE_LEN).find(|&at| actual.words[at] != wanted.words[at]) {
        Some(at) => {
            Some(format!("word {at} is {:#x}, not {:#x}; {counts}", actual.words[at], wanted.words[at]))
        }
        None => (actual.count != wanted.count).then_some(counts),
    }
}

/// Where `run` panics, if it does. The panic is not printed.
fn line_of_panic(run: impl FnOnce()) -> Option<u32> {
    thread_local!(static LINE: Cell<Option<u32>> = const { Cell::new(None) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| match LINE.get() {
            Some(_) => LINE.set(Some(info.location().map_or(0, panic::Location::line))),
            None => previous(info),
        }));
    });
    LINE.set(Some(0));
    let panicked = panic::catch_unwind(panic::AssertUnwindSafe(run)).is_err();
    LINE.take().filter(|_| panicked)
}
