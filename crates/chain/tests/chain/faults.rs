//! Faults in pipelines, over several devices, and of kernels.

use isokern::Options;
use isokern::prelude::*;
use isokern_chain::{Chain, Config, Error, Fault, Result, Run, Runner, Step};

use crate::heat::Heat;
use crate::{SWEEPS, WIDTH, check, device, peaks, plate, runner};

#[test]
fn each_operation_of_a_busy_runner_can_fail_once() -> Result<()> {
    let graphs = Device::open_with(&Options::new().graphs(true))?;
    let busy = Config::new().streams(2).pipeline(2).batch(2).cpu_fallback(false);
    for (device, config) in
        [(graphs, busy.clone().profile(true)), (check(), busy.gpu_steps(["diffuse"]).debug(true))]
    {
        for operation in 1.. {
            let mut runner = runner(&device, &config.clone().inject(Fault::At(operation)))?;
            let mut recoveries = 0;
            for (input, result) in runner.run_all((0..3).map(plate)) {
                let finished = result.unwrap_or_else(|error| panic!("operation {operation}: {error}"));
                assert_eq!(finished.output, peaks(&input), "operation {operation}");
                recoveries += finished.recoveries.len();
            }
            if runner.operations() < operation {
                assert!(operation > 100);
                break;
            }
            assert!(recoveries > 0, "the fault in operation {operation} went unnoticed");
        }
    }
    Ok(())
}

#[test]
fn random_faults_follow_their_seed_and_never_give_a_wrong_output() -> Result<()> {
    let history = |seed| -> Result<Vec<Option<usize>>> {
        let config = Config::new()
            .streams(2)
            .pipeline(2)
            .cpu_fallback(false)
            .inject(Fault::Random { seed, one_in: 80 });
        let mut runner = runner(&check(), &config)?;
        let verdicts = runner.run_all((0..100).map(plate)).map(|(input, result)| match result {
            Ok(finished) => {
                assert_eq!(finished.output, peaks(&input));
                Some(finished.recoveries.len())
            }
            Err(error) => {
                assert!(error.to_string().starts_with("injected fault"), "{error}");
                None
            }
        });
        Ok(verdicts.collect())
    };
    let first = history(1)?;
    assert!([None, Some(0), Some(1)].iter().all(|verdict| first.contains(verdict)));
    assert!(first == history(1)? && first != history(2)?);
    Ok(())
}

#[test]
fn only_auto_falls_back_to_the_cpu_unasked() -> Result<()> {
    let config = Config::new().inject(Fault::From(1));
    assert!(runner(&check(), &config)?.run(&plate(0)).is_err());
    let finished = runner(&Device::open("auto")?, &config)?.run(&plate(0))?;
    assert_eq!(
        (finished.output, finished.device.backend, finished.recoveries.len()),
        (peaks(&plate(0)), "cpu", 2)
    );
    Ok(())
}

#[test]
fn a_spoiled_device_is_left_for_the_others() -> Result<()> {
    let (chain, config) =
        (Heat { width: WIDTH, sweeps: SWEEPS }, Config::new().inject(Fault::Illegal(1)).cpu_fallback(true));
    let mut runner = Runner::on_devices(chain, &[check(), Device::open("cpu")?], &config)?;
    let mut results = runner.run_all((0..5).map(plate));
    assert!(matches!(results.next().unwrap().1, Err(Error::Device(isokern::Error::Spoiled(_)))));
    assert!(results.all(|(input, result)| {
        result.is_ok_and(|it| it.output == peaks(&input) && it.device.backend == "cpu")
    }));
    Ok(())
}

struct Divide;

#[kernel]
impl Kernel for Divide {
    fn thread(t: Thread, values: Out<u32>) {
        for (_, value) in t.own(values) {
            *value = 100 / *value;
        }
    }
}

/// Fails in a lane that nothing waits for, and asks for room that is never enough.
struct Careless;

impl Chain for Careless {
    type Input = u32;
    type Output = ();
    const STEPS: &[Step] = &[Step::new("divide")];

    async fn run(&self, run: &Run, &divisor: &u32) -> Result<()> {
        let step = run.step("divide")?;
        let mut values = step.upload("values", &[divisor])?;
        step.spread(1, |lane| Ok(launch!(lane, Divide, Grid::auto(), (&mut values)).map(drop)?))?;
        let room = run.capacity("items", 1);
        run.confirm([(room, if divisor == u32::MAX { room.get() + 1 } else { 0 })])
    }
}

#[test]
fn a_failed_kernel_fails_only_its_event_and_is_not_retried() -> Result<()> {
    for config in [Config::new().streams(2), Config::new().batch(3).pipeline(2), Config::new().debug(true)] {
        let mut runner = Runner::new(Careless, &device(), &config.cpu_fallback(true))?;
        let results: Vec<_> = runner.run_all([1, 0, 2, 3]).map(|(_, result)| result).collect();
        assert!(
            matches!(&results[1], Err(Error::Device(isokern::Error::Kernel(failure))) if failure.kernel == "Divide")
        );
        assert!(
            [0, 2, 3].iter().all(|&event| results[event].as_ref().is_ok_and(|it| it.recoveries.is_empty()))
        );
    }
    Ok(())
}

#[test]
fn an_overflow_that_never_ends_is_an_error() -> Result<()> {
    let result = Runner::new(Careless, &device(), &Config::new())?.run(&u32::MAX);
    assert!(matches!(result, Err(Error::Overflow { name: "items", .. })));
    Ok(())
}
