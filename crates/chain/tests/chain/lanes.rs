//! Lanes, placement, pipelines and arenas.

use std::cell::Cell;

use isokern::prelude::*;
use isokern_chain::{Chain, Config, Error, Fault, Result, Run, Runner, Size, Step};

use crate::{check, device, peaks, plate, runner};

#[test]
fn every_arrangement_gives_the_results_of_plain_rust_in_order() -> Result<()> {
    let placements = [vec!["diffuse", "measure"], vec!["diffuse"], vec!["measure"], vec![]];
    for device in [device(), check()] {
        for (streams, items, batch, pipeline) in
            [(1, None, 1, 1), (3, None, 2, 2), (3, Some(1), 1, 3), (36, None, 4, 1), (1, Some(3), 1, 2)]
        {
            let config = Config::new().streams(streams).lane_items(items).batch(batch).pipeline(pipeline);
            let placed = placements.iter().map(|steps| config.clone().gpu_steps(steps.clone()));
            for config in placed.filter(|_| device.info().backend != "cpu").chain([config.clone()]) {
                let mut count = 0;
                for (input, result) in runner(&device, &config)?.run_all((0..5).map(plate)) {
                    assert_eq!((&input, result?.output), (&plate(count), peaks(&input)), "{config:?}");
                    count += 1;
                }
                assert_eq!(count, 5);
            }
        }
    }
    Ok(())
}

#[test]
fn a_band_that_does_not_wait_for_its_neighbour_is_caught() -> Result<()> {
    let outcome =
        |wait| runner(&check(), &Config::new().streams(4).inject(Fault::LostWait(wait)))?.run(&plate(0));
    // The first sweep's four lanes wait for the upload, and the second's again. Then its first waits for the last.
    let Err(Error::Device(isokern::Error::Conflict(message))) = outcome(9) else {
        panic!("the wait is not missed")
    };
    assert!(message.matches("heat.rs").count() >= 3 && message.contains("thread"), "{message}");
    for wait in 1..50 {
        assert!(outcome(wait).map_or_else(
            |error| error.to_string().contains("on another stream"),
            |it| it.output == peaks(&plate(0))
        ));
    }
    Ok(())
}

#[test]
fn a_pipeline_reads_no_further_ahead_than_it_must() -> Result<()> {
    let (mut runner, taken) = (runner(&device(), &Config::new().pipeline(3).batch(2))?, Cell::new(0));
    let mut results = runner.run_all((0..).map(plate).inspect(|_| taken.set(taken.get() + 1)));
    assert_eq!([(); 3].map(|()| results.next().map(|_| taken.get())), [6, 6, 8].map(Some));
    drop(results);
    assert_eq!(runner.run(&plate(9))?.output, peaks(&plate(9)));
    Ok(())
}

#[test]
fn memory_is_flat_over_ten_thousand_events() -> Result<()> {
    let mut runner = runner(&device(), &Config::new().streams(2).pipeline(2))?;
    let [warm, later] = [2, 10_000].map(|count| {
        assert!(
            runner
                .run_all((0..count).map(plate))
                .all(|(input, result)| result.unwrap().output == peaks(&input))
        );
        runner.memory()[0]
    });
    assert!(warm == later && warm.allocations > 0, "{warm}\n{later}");
    Ok(())
}

/// Takes scratch twice in each lane. The second time it is written only if the input says so.
struct Reuse;

impl Chain for Reuse {
    type Input = bool;
    type Output = Vec<u32>;
    const STEPS: &[Step] = &[Step::new("only")];

    async fn run(&self, run: &Run, &writes: &bool) -> Result<Vec<u32>> {
        let mut read = Vec::new();
        run.step("only")?.spread(6, |lane| {
            lane.send(&mut lane.scratch(256)?, |values| values.fill(1u32))?;
            let mut second = lane.scratch(256)?;
            if writes {
                lane.copy(&lane.permanent("sevens", || vec![7u32; 256])?, &mut second)?;
            }
            read.push(Stream::download(lane, &second)?[0]);
            Ok(())
        })?;
        Ok(read)
    }
}

#[test]
fn scratch_is_reused_within_a_lane_and_starts_unwritten() -> Result<()> {
    let mut runner = Runner::new(Reuse, &device(), &Config::new().lane_items(1))?;
    assert_eq!(runner.run(&true)?.output, [7; 6]);
    let memory = runner.memory()[0];
    assert_eq!(
        [memory.permanent, memory.event, memory.scratch, memory.peak],
        [1024, 0, 1024, 2048].map(Size)
    );

    let stale = Runner::new(Reuse, &check(), &Config::new())?.run(&false).unwrap_err();
    assert!(stale.to_string().contains("uninitialised"), "{stale}");
    assert_eq!(Runner::new(Reuse, &device(), &Config::new().debug(true))?.run(&false)?.output, [0x7f7f_7f7f]);
    Ok(())
}
