//! Declares suites, and runs both sides of them.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use isokern::prelude::*;
use isokern::{Error, Result};

use crate::input::Input;
use crate::log::{LOG_LEN, Log};

const INPUTS_PER_CASE: usize = 150;

/// A failure ends a launch, so each failing input needs its own. A case gets this many.
const FAILURES_PER_CASE: usize = 3;

/// A test with a case for each name. The function's body runs before each case, and the case's value is logged.
///
/// `plain { .. }` after a case spells out what the kernel language fixes, such as wrapping. `within N` lets each word
/// differ by that much. `marked::*` and `plain::*` beside the suite are imported on their own sides.
macro_rules! suite {
    (
        fn $name:ident($x:ident, $log:ident) $(within $tolerance:literal)? { $($before:tt)* }
        $($case:ident { $($body:tt)* } $(= plain { $($plain:tt)* })?)*
    ) => {
        pub mod $name {
            #![allow(unused_imports)]

            pub const CASES: &[&str] = &[$(stringify!($case)),*];

            mod in_a_kernel {
                use isokern::prelude::*;
                use $crate::log::*;

                use super::super::marked::*;
                use super::super::*;

                pub struct Cases;

                #[device]
                impl $crate::suite::Subject for Cases {
                    fn run($x: &$crate::input::Input, $log: &Log) {
                        $($before)*
                        let mut case = 0;
                        $(
                            if $x.case == case {
                                let value = { $($body)* };
                                return note($log, value);
                            }
                            case += 1;
                        )*
                        panic!("there are only {} cases", case);
                    }
                }
            }

            mod on_the_host {
                use $crate::log::*;

                use super::super::plain::*;
                use super::super::*;

                pub fn run($x: &$crate::input::Input, $log: &Log) {
                    $($before)*
                    let mut case = 0;
                    $(
                        if $x.case == case {
                            let value = first!($({ $($plain)* })? { $($body)* });
                            return note($log, value);
                        }
                        case += 1;
                    )*
                    panic!("there are only {} cases", case);
                }
            }

            #[test]
            fn agree_with_the_standard_library() -> isokern::Result<()> {
                let texts = &[$(stringify!($($body)*)),*];
                let tolerance = first!($($tolerance)? 0);
                $crate::suite::Suite { cases: CASES, texts, oracle: on_the_host::run, tolerance }.check::<in_a_kernel::Cases>()
            }
        }
    };
}

macro_rules! first {
    ($first:tt $($rest:tt)*) => {
        $first
    };
}

/// Puts items in the module `marked` with `#[device]`, and in `plain` without it.
macro_rules! on_both_sides {
    ($($item:item)*) => {
        #[allow(unused_imports)]
        mod marked {
            use super::*;
            $(#[isokern::prelude::device] $item)*
        }

        #[allow(unused_imports)]
        mod plain {
            use super::*;
            $($item)*
        }
    };
}

/// The marked side of a suite.
#[device]
pub trait Subject: 'static {
    fn run(x: &Input, log: &Log);
}

type Words = [u64; LOG_LEN];

/// Runs one input in each block.
struct Apply<S>(S);

#[kernel]
impl<S: Subject> Kernel for Apply<S> {
    type Shared = [Cell<u64>; LOG_LEN];

    fn thread(t: Thread<Self::Shared>, inputs: &[Input], logs: &[Scatter<u64>]) {
        let log: &Log = t.shared();
        for at in 0..LOG_LEN {
            log[at].set(0);
        }
        S::run(&inputs[t.block_index()], log);
        for at in 0..LOG_LEN {
            logs[t.block_index() * LOG_LEN + at].set(log[at].get());
        }
    }
}

fn run<S: Subject>(device: &Device, inputs: &[Input]) -> Result<Vec<u64>> {
    let stream = device.stream()?;
    let mut logs = device.zeros(inputs.len() * LOG_LEN)?;
    launch!(
        stream,
        Apply<S>,
        Grid::blocks(inputs.len()).with_block(1),
        (&device.upload(inputs)?, &mut logs)
    )?;
    stream.download(&logs)
}

pub struct Suite {
    pub cases: &'static [&'static str],
    pub texts: &'static [&'static str],
    pub oracle: fn(&Input, &Log),
    pub tolerance: u64,
}

/// A case's inputs, by what the oracle makes of them.
#[derive(Default)]
struct Expected {
    passing: Vec<Input>,
    logs: Vec<Words>,
    failing: Vec<Input>,
}

impl Suite {
    pub fn check<S: Subject>(&self) -> Result<()> {
        let devices = isokern_fuzz::devices()?;
        let mut differences = Vec::new();
        for (case, name) in self.cases.iter().enumerate() {
            let expected = self.ask_oracle(case);
            assert!(expected.passing.len() > INPUTS_PER_CASE / 10, "`{name}` fails for nearly all inputs");
            for device in &devices {
                if let Some(difference) = self.difference::<S>(device, &expected)? {
                    let backend = device.info().backend;
                    differences
                        .push(format!("`{name}` differs on {backend}:\n{}\n{difference}", self.text(case)));
                }
            }
        }
        assert!(differences.is_empty(), "{}", differences.join("\n\n"));
        Ok(())
    }

    fn text(&self, case: usize) -> String {
        self.texts[case].split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn ask_oracle(&self, case: usize) -> Expected {
        let mut rng = fastrand::Rng::with_seed(case as u64);
        let mut expected = Expected::default();
        for _ in 0..INPUTS_PER_CASE {
            let input = Input::random(case, &mut rng);
            let log = [const { Cell::new(0) }; LOG_LEN];
            if catch_unwind(AssertUnwindSafe(|| (self.oracle)(&input, &log))).is_ok() {
                expected.passing.push(input);
                expected.logs.push(log.map(Cell::into_inner));
            } else if expected.failing.len() < FAILURES_PER_CASE {
                expected.failing.push(input);
            }
        }
        expected
    }

    fn difference<S: Subject>(&self, device: &Device, expected: &Expected) -> Result<Option<String>> {
        let logs = match run::<S>(device, &expected.passing) {
            Err(Error::Kernel(failure)) => {
                return Ok(Some(format!("{failure}\nfor {:?}", expected.passing[failure.block])));
            }
            other => other?,
        };
        for ((log, wanted), input) in logs.chunks(LOG_LEN).zip(&expected.logs).zip(&expected.passing) {
            if log.iter().zip(wanted).any(|(word, wanted)| word.abs_diff(*wanted) > self.tolerance) {
                return Ok(Some(format!("it logs {log:x?}\nand not {wanted:x?}\nfor {input:?}")));
            }
        }
        for input in &expected.failing {
            match run::<S>(device, &[*input]) {
                Ok(_) => return Ok(Some(format!("it passes, but the standard one fails for {input:?}"))),
                Err(Error::Kernel(failure)) if failure.file.contains("tests/library") => {}
                Err(error) => return Ok(Some(format!("it does not fail at the caller's line: {error}"))),
            }
        }
        Ok(None)
    }
}
