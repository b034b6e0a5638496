//! Whatever fails, an event ends in the right tracks or in an error.

use isokern::Device;
use isokern_chain::{Config, Error, Fault, Finished, MemoryUse, Result};
use isokern_tpc::Tracks;

use crate::{Setup, small_event};

/// The result for each of some copies of a small event, the operations that they took, and the memory left held.
fn run(device: &Device, config: Config, copies: usize) -> (Vec<Result<Finished<Tracks>>>, u64, MemoryUse) {
    let setup = Setup::usual().on(device).configured(config);
    let (mut runner, clusters) = (setup.runner(), setup.prepare(&small_event(1)).unwrap());
    let results = runner.run_all(std::iter::repeat_n(&clusters, copies)).map(|(_, result)| result).collect();
    (results, runner.operations(), runner.memory()[0])
}

fn assert_each_fault_is_survived(config: Config, copies: usize) {
    let (device, expected) = (crate::device(), Setup::usual().run(&small_event(1)));
    let config = config.cpu_fallback(false);
    let (_, operations, clean) = run(&device, config.clone(), copies);
    assert!(operations > 60 && !expected.is_empty());
    for operation in 1..=operations {
        let (results, _, memory) = run(&device, config.clone().inject(Fault::At(operation)), copies);
        let results: Vec<_> =
            results.into_iter().map(|it| it.unwrap_or_else(|error| panic!("{operation}: {error}"))).collect();
        assert!(results.iter().all(|it| it.output == expected), "{operation}");
        let recoveries: Vec<_> = results.iter().flat_map(|it| &it.recoveries).collect();
        assert!(
            !recoveries.is_empty()
                && recoveries.iter().all(|it| it.contains(&format!("operation {operation},"))),
            "{recoveries:?}"
        );
        let held =
            |memory: MemoryUse| memory.permanent.0 + memory.event.0 + memory.scratch.0 + memory.pinned.0;
        assert!(held(memory) <= held(clean), "after fault {operation}: {memory}; without it: {clean}");
    }
}

#[test]
fn each_operation_of_an_event_can_fail_once() {
    assert_each_fault_is_survived(Config::new(), 1);
}

#[test]
#[ignore = "takes minutes without a GPU"]
fn each_operation_of_a_pipeline_of_lanes_can_fail_once() {
    assert_each_fault_is_survived(Config::new().streams(2).pipeline(2).capacity_scale(0.01), 2);
}

#[test]
fn a_device_that_stays_broken_gives_an_error_or_way_to_the_cpu() {
    let (device, expected) = (crate::device(), Setup::usual().run(&small_event(1)));
    for first in [1, 30, 60] {
        let config = Config::new().inject(Fault::From(first)).pipeline(2);
        let (results, _, memory) = run(&device, config.clone().cpu_fallback(false), 2);
        assert!(
            results.iter().all(|it| it
                .as_ref()
                .unwrap_err()
                .to_string()
                .starts_with("injected fault in operation"))
        );
        assert_eq!((memory.scratch.0, memory.event.0, memory.pinned.0), (0, 0, 0));

        for finished in run(&device, config.cpu_fallback(true), 6).0.into_iter().map(Result::unwrap) {
            assert!(finished.output == expected && finished.device.backend == "cpu");
            assert!(finished.recoveries.last().unwrap().ends_with("on the CPU"), "{:?}", finished.recoveries);
        }
    }
}

#[test]
fn check_notices_each_needed_wait_that_is_left_out() {
    let (device, config) = (Device::open("check:block=1").unwrap(), Config::new().streams(2));
    // Each lane waits for the upload of the counts, and the merger waits for each lane. The second event is the
    // one to try, as in the first the host waits for the permanent tables.
    for wait in 5..=8 {
        let result = run(&device, config.clone().inject(Fault::LostWait(wait)), 2).0.remove(1);
        let Err(Error::Device(isokern::Error::Conflict(message))) = result else {
            panic!("wait {wait} is not missed")
        };
        assert!(
            message.contains("on another stream") && message.contains("kernels/tpc/src/chain/"),
            "{message}"
        );
    }
    assert!(run(&device, config.inject(Fault::LostWait(9)), 2).0[1].is_ok());
}
