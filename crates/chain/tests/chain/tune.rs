//! The tuner keeps to declared sizes, rejects those that change the output, and stores what it finds.

use std::cell::RefCell;
use std::collections::BTreeSet;

use isokern::Entry;
use isokern::prelude::*;
use isokern_chain::{Chain, Config, LaunchSizes, Result, Run, Runner, Step, Tuned, Tuner};

use crate::device;

/// The only block size at which `Dawdle` has next to no work.
const QUICK: usize = 4;

struct Dawdle;

#[kernel]
impl Kernel for Dawdle {
    const BLOCK: BlockSize = BlockSize::preferred(2).at_most(8).power_of_two();

    /// Gives its block size.
    fn thread(t: Thread, rounds: usize, noise: &[Atomic<u32>], size: &[Scatter<usize>]) {
        if t.global_index() == 0 {
            for _ in 0..if t.block_size() == QUICK { 0 } else { rounds } {
                noise[0].add(1);
            }
            size[0].set(t.block_size());
        }
    }
}

/// Claims to be right at any size.
struct Fragile;

#[kernel]
impl Kernel for Fragile {
    const BLOCK: BlockSize = BlockSize::preferred(2);

    fn thread(t: Thread, output: &[Scatter<usize>]) {
        assert!(t.block_size() != 6, "six is too many");
        if t.global_index() == 0 {
            output[0].set(t.block_size() / QUICK);
        }
    }
}

/// Gives `Dawdle`'s block size, and `Fragile`'s output.
struct Both;

impl Chain for Both {
    type Input = usize;
    type Output = [usize; 2];
    const STEPS: &[Step] = &[Step::new("both")];

    async fn run(&self, run: &Run, &rounds: &usize) -> Result<[usize; 2]> {
        let step = run.step("both")?;
        let (noise, mut output) = (step.upload("noise", &[0u32])?, step.scratch(2)?);
        launch!(step, Dawdle, Grid::blocks(1), (rounds, &noise, output.slice_mut(0..1)?))?;
        launch!(step, Fragile, Grid::blocks(1), (output.slice_mut(1..2)?))?;
        let output = step.download(&output)?.read().await?.to_vec();
        Ok([output[0], output[1]])
    }

    fn kernels(&self) -> Vec<Entry> {
        vec![entry!(Dawdle), entry!(Fragile)]
    }
}

fn tuner() -> Tuner {
    Tuner::new().blocks([3, QUICK, 6, 8, 16]).blocks_per_processor([]).repeats(3)
}

fn output_with(sizes: &LaunchSizes) -> Result<[usize; 2]> {
    let stored = Config::new().launch_sizes(sizes.to_string().parse()?);
    Ok(Runner::new(Both, &device(), &stored)?.run(&0)?.output)
}

#[test]
fn it_finds_the_size_with_least_work_among_those_declared() -> Result<()> {
    let (tried, config) =
        (RefCell::new(BTreeSet::new()), Config::new().launch_sizes("sm_1.Dawdle.block = 8".parse()?));
    let Tuned { sizes, .. } =
        tuner().config(config).run(Both, &device(), &1_000_000, |expected, found| {
            tried.borrow_mut().insert(found[0]);
            expected[1] == found[1]
        })?;
    // The CPU's own choice is 1, and a GPU's 2.
    assert_eq!(Vec::from_iter(tried.take().into_iter().filter(|&size| size > 2)), [QUICK, 8]);
    assert_eq!(output_with(&sizes)?, [QUICK, 0]);
    let text = sizes.to_string();
    assert!(
        text.starts_with("format_version = 1\n") && text.contains("[sm_1]\nDawdle = { block = 8 }\n"),
        "{text}"
    );
    Ok(())
}

#[test]
fn it_rejects_a_size_that_changes_the_output_or_fails() -> Result<()> {
    let tuned = tuner().run(Both, &device(), &10_000, |expected, found| expected == found)?;
    assert_eq!(output_with(&tuned.sizes)?, output_with(&LaunchSizes::default())?);
    let report = tuned.to_string();
    for rejection in
        ["Dawdle with block = 4: the output changes", "Fragile with block = 16: the output changes"]
    {
        assert!(report.contains(rejection), "{report}");
    }
    let failure = tuned.rejections.iter().find(|it| it.starts_with("Fragile with block = 6: "));
    assert!(failure.is_some_and(|it| it.contains("six is too many")), "{report}");
    assert!(!report.contains("Fragile with block = 3"), "{report}");
    Ok(())
}

#[test]
fn what_cannot_be_tuned_is_refused() {
    for (tuner, is_same, cause) in [
        (tuner(), false, "even with no new size, the output changes"),
        (tuner().blocks([0]), true, "a block has 1 to 1024 threads"),
        (tuner().blocks_per_processor([0]), true, "cannot have 0 blocks"),
        (tuner().repeats(0), true, "at least one repeat"),
    ] {
        let message = tuner.run(Both, &device(), &0, |_, _| is_same).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn stored_sizes_keep_any_name_and_carry_their_format() -> Result<()> {
    let sizes: LaunchSizes =
        "[\"gfx90a:xnack-\"]\n'Scan<u32, \"é\\>[1]' = { block = 64, blocks_per_processor = 3 }\nPlain = {}"
            .parse()?;
    assert_eq!(sizes.to_string().parse::<LaunchSizes>()?, sizes);
    let newer = "format_version = 2\nnovelty = true".parse::<LaunchSizes>().unwrap_err().to_string();
    assert!(newer.contains("format_version 2, but this program reads 1"), "{newer}");
    Ok(())
}
