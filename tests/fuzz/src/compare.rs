//! Runs both sides of each case, and describes the first difference.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use isokern::prelude::*;
use isokern::{Error, Result};
use isokern_fuzz_generator::{Side, case_source, shared_source};

use crate::case::{Case, Memory, Outcome, Trial};
use crate::data::{TOTALS, TRACE_LEN, Trace};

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
        let trials = case.trials();
        for trial in &trials {
            match &trial.outcome {
                Outcome::Passes { traces, .. } => {
                    summary.values += traces.iter().map(|it| it.count).sum::<usize>()
                }
                Outcome::Fails(_) => summary.failures += 1,
            }
        }
        let before = summary.differences.len();
        for device in devices {
            let first = || trials.iter().find_map(|trial| difference(case, device, trial));
            let first =
                catch_unwind(AssertUnwindSafe(first)).unwrap_or_else(|_| Some("isokern panics".into()));
            summary.differences.extend(first.map(|difference| report(case, device, &difference)));
        }
        summary.agreed += usize::from(summary.differences.len() == before);
    }
    summary
}

/// The traces and the totals.
fn run(case: &Case, device: &Device, trial: &Trial) -> Result<(Vec<Trace>, Vec<u64>)> {
    let stream = device.stream()?;
    let mut memory = Memory {
        inputs: device.upload(&trial.inputs)?,
        traces: device.zeros(trial.inputs.len())?,
        totals: device.upload(&TOTALS)?,
    };
    stream.submit(&(case.prepare)(&mut memory))?;
    Ok((stream.download(&memory.traces)?, stream.download(&memory.totals)?))
}

fn difference(case: &Case, device: &Device, trial: &Trial) -> Option<String> {
    let inputs = &trial.inputs;
    match (run(case, device, trial), &trial.outcome) {
        (Ok((traces, totals)), Outcome::Passes { traces: wanted, totals: wanted_totals }) => {
            for (at, input) in inputs.iter().enumerate() {
                if let Some(what) = first_difference(&traces[at], &wanted[at]) {
                    return Some(format!("{what}\nfor {input:?}"));
                }
            }
            (totals != *wanted_totals).then(|| format!("the totals are {totals:x?}, not {wanted_totals:x?}"))
        }
        (Ok(_), Outcome::Fails(lines)) => {
            Some(format!("it passes, but the oracle fails at line {}\nfor {:?}", lines[0], inputs[0]))
        }
        (Err(Error::Kernel(failure)), outcome) => {
            let line = failure.line.wrapping_sub(case.offsets[0]);
            let oracle = match outcome {
                Outcome::Fails(lines) if lines.contains(&line) => return None,
                Outcome::Fails(lines) => format!("fails at line {}\nfor {:?}", lines[0], inputs[0]),
                Outcome::Passes { .. } => "passes".into(),
            };
            Some(format!("{failure}\nthat is line {line} below, but the oracle {oracle}"))
        }
        (Err(error), _) => Some(error.to_string()),
    }
}

fn report(case: &Case, device: &Device, difference: &str) -> String {
    let Case { seed, features, .. } = *case;
    let backend = device.info().backend;
    let source = case_source(seed, features, Side::Kernel);
    let numbered: String = (1..).zip(source.lines()).map(|(at, line)| format!("{at:3} {line}\n")).collect();
    format!(
        "seed {seed} differs on {backend}: {difference}\n\n{}\n{numbered}\n\
         replay: cargo xtask fuzz --seed {seed} --count 1 --features {features} --backends {backend}",
        shared_source(seed, features, Side::Kernel)
    )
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
