//! Faults made on purpose.

use std::num::NonZeroU64;
use std::str::FromStr;
use std::sync::Mutex;

use isokern::backend::{Arguments, Job, Queue, Shape, lock};
use isokern::prelude::*;
use isokern::{DeviceInfo, Entry};

use crate::Error;

/// The old ALICE tracker's rate of injected faults.
const USUAL_ONE_IN: u64 = 500;

/// Which device operations fail. Allocations, launches, copies, events and waits all count, from 1, over all of a
/// runner's devices.
///
/// It can be parsed from the text that each variant shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// `N`: this operation.
    At(u64),
    /// `N..`: this operation and all later ones.
    From(u64),
    /// `random:SEED`, or `random:SEED:ONE_IN` for another rate than 1 in 500: each operation by chance.
    Random {
        /// The same seed fails the same operations.
        seed: u64,
        /// One in this many fails.
        one_in: u64,
    },
    /// `illegal:N`: the first launch from this operation on writes outside all memory, which spoils CUDA for the
    /// process. Other backends only report that error.
    Illegal(u64),
    /// `hang:N`: the first launch from this operation on never ends.
    Hang(u64),
    /// `lost-wait:N`: of the waits between lanes, the one with this number is left out.
    LostWait(u64),
}

impl FromStr for Fault {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let number = |text: &str| text.parse::<NonZeroU64>().ok().map(u64::from);
        let random = |seed: &str, one_in| Some(Self::Random { seed: seed.parse().ok()?, one_in });
        let fault = match text.trim().split(':').collect::<Vec<_>>()[..] {
            [from] if from.ends_with("..") => number(&from[..from.len() - 2]).map(Self::From),
            [at] => number(at).map(Self::At),
            ["random", seed] => random(seed, USUAL_ONE_IN),
            ["random", seed, one_in] => number(one_in).and_then(|one_in| random(seed, one_in)),
            ["illegal", at] => number(at).map(Self::Illegal),
            ["hang", at] => number(at).map(Self::Hang),
            ["lost-wait", at] => number(at).map(Self::LostWait),
            _ => None,
        };
        fault.ok_or_else(|| {
            let forms =
                "N, N.., random:SEED, random:SEED:ONE_IN, illegal:N, hang:N or lost-wait:N, with N from 1";
            Error::Config(format!("{text:?} is not a fault; give {forms}"))
        })
    }
}

/// Counts operations, and says which fail.
pub struct Injector(Mutex<State>);

struct State {
    fault: Option<Fault>,
    operations: u64,
    lane_waits: u64,
    random: fastrand::Rng,
}

impl Injector {
    pub fn new(fault: Option<Fault>) -> Self {
        let random =
            fastrand::Rng::with_seed(if let Some(Fault::Random { seed, .. }) = fault { seed } else { 0 });
        Self(Mutex::new(State { fault, operations: 0, lane_waits: 0, random }))
    }

    pub fn operations(&self) -> u64 {
        lock(&self.0).operations
    }

    /// Counts an operation, and fails it if its turn has come.
    pub fn admit(&self, what: &str) -> isokern::Result<()> {
        let mut state = lock(&self.0);
        state.operations += 1;
        let number = state.operations;
        let fails = match state.fault {
            Some(Fault::At(at)) => number == at,
            Some(Fault::From(from)) => number >= from,
            Some(Fault::Random { one_in, .. }) => state.random.u64(..one_in.max(1)) == 0,
            _ => false,
        };
        if fails {
            Err(isokern::Error::Device(format!("injected fault in operation {number}, {what}")))
        } else {
            Ok(())
        }
    }

    /// Counts a wait between lanes, and says whether to leave it out.
    pub fn loses_wait(&self) -> bool {
        let mut state = lock(&self.0);
        state.lane_waits += 1;
        state.fault == Some(Fault::LostWait(state.lane_waits))
    }

    /// Queues a harmful kernel ahead of a launch, if its turn has come.
    pub fn sabotage(&self, queue: &mut dyn Queue, device: &DeviceInfo, next: Job) -> isokern::Result<()> {
        let mut state = lock(&self.0);
        let number = state.operations;
        let due = state
            .fault
            .take_if(|fault| matches!(fault, Fault::Illegal(at) | Fault::Hang(at) if number >= *at));
        drop(state);
        let mut arguments = Arguments::default();
        let kernel: Entry = match due {
            None => return Ok(()),
            Some(Fault::Hang(_)) => entry!(NeverEnd),
            Some(_) if device.abilities.survives_illegal_access => {
                arguments.value(&[UNMAPPED_ADDRESS, 1]);
                entry!(WriteAstray)
            }
            Some(_) => {
                return Err(isokern::Error::Spoiled(format!(
                    "injected illegal access in operation {number}"
                )));
            }
        };
        let shape = Shape {
            blocks: Some([1; 3]),
            block: [1; 3],
            warp_size: isokern::WARP_SIZE,
            pairs_shares: false,
            block_was_chosen: false,
            block_is_usual: false,
        };
        // SAFETY: one kernel takes no view. The other's is at an address that no process maps, so the GPU
        // faults before anything is written.
        unsafe { queue.launch(Job { kernel: &kernel, shape, arguments: &arguments, ..next }) }
    }
}

const UNMAPPED_ADDRESS: usize = 256;

struct WriteAstray;

#[kernel]
impl Kernel for WriteAstray {
    fn thread(_t: Thread, nowhere: &[Scatter<u32>]) {
        nowhere[0].set(1);
    }
}

struct NeverEnd;

#[kernel]
impl Kernel for NeverEnd {
    type Shared = Atomic<u32>;

    fn thread(t: Thread<Self::Shared>) {
        t.shared().set(0);
        while t.shared().get() == 0 {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_harmful_kernels_compile() {
        Device::from_env().unwrap().compile(&[entry!(WriteAstray), entry!(NeverEnd)]).unwrap();
    }

    #[test]
    fn each_form_is_parsed() {
        let parse = |text: &str| text.parse::<Fault>().ok();
        assert_eq!(
            ["7", "7..", "hang:7"].map(parse),
            [Fault::At(7), Fault::From(7), Fault::Hang(7)].map(Some)
        );
        assert_eq!(parse("random:0"), Some(Fault::Random { seed: 0, one_in: 500 }));
        assert_eq!(parse("random:3:20"), Some(Fault::Random { seed: 3, one_in: 20 }));
        assert_eq!(["", "0", "..", "-1", "random", "random:1:0", "hang:", "slow:1"].map(parse), [None; 8]);
    }
}
