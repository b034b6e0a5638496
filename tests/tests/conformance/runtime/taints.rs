//! What a failed or skipped kernel wrote is not `Ok` before the failure has been reported, whatever came between.

use isokern::prelude::*;
use isokern::{Error, Result};

use super::{AddTo, Double, assert_failed, fail, stream, upload, zeros};
use crate::device;

#[test]
fn a_failure_outlives_its_stream_and_its_buffer() -> Result<()> {
    let second = stream();
    let mut doubled = zeros(8);
    {
        let mut partial = zeros(8);
        let failed = fail(&stream(), &mut partial);
        launch!(second, Double, Grid::auto(), (&partial, &mut doubled), after = [&failed])?;
    }
    assert_failed(second.download(&doubled));
    assert_eq!(second.download(&doubled)?.len(), 8);
    Ok(())
}

#[test]
fn a_failure_follows_the_data_through_streams_that_never_meet() -> Result<()> {
    let [mut partial, mut doubled, mut copied] = [8; 3].map(zeros::<u32>);
    fail(&stream(), &mut partial);
    launch!(stream(), Double, Grid::auto(), (&partial, &mut doubled))?;
    stream().copy(&doubled, &mut copied)?;
    drop((partial, doubled));
    assert_failed(stream().download(&copied));
    Ok(())
}

#[test]
fn an_upload_that_finishes_a_stream_hides_no_failure() -> Result<()> {
    let first = stream();
    let [mut partial, mut skipped, mut other] = [8; 3].map(zeros::<u32>);
    fail(&first, &mut partial);
    first.upload(&[0; 8], &mut other)?;
    assert_failed(stream().download(&partial));

    // The stream itself has not reported it, so it still skips launches.
    launch!(first, AddTo, Grid::auto(), (&mut skipped, 1))?;
    first.upload(&[0; 8], &mut other)?;
    assert_failed(stream().download(&skipped));
    assert_failed(first.wait());
    launch!(first, AddTo, Grid::auto(), (&mut other, 1))?;
    assert_eq!(first.download(&other)?, [1; 8]);
    Ok(())
}

#[test]
fn pinned_memory_reports_the_failure_behind_it() -> Result<()> {
    let mut partial = zeros(8);
    let mut pinned = device().pinned::<u32>(8)?;
    fail(&stream(), &mut partial);
    stream().copy(&partial, &mut pinned)?;
    assert_failed(pinned.read().map(|values| values.to_vec()));
    assert_eq!(pinned.read()?.len(), 8);
    Ok(())
}

#[test]
fn a_failure_leaves_other_data_alone() -> Result<()> {
    let mut values = zeros::<u32>(16);
    launch!(stream(), super::Follow, Grid::auto(), (&upload([1]), values.slice_mut(..8)?))?;
    assert_eq!(stream().download(values.slice(8..)?)?, [0; 8]);
    stream().upload(&[5; 4], values.slice_mut(..4)?)?;
    assert_eq!(stream().download(values.slice(..4)?)?, [5; 4]);
    assert_failed(stream().download(values.slice(4..5)?));
    Ok(())
}

#[test]
fn one_error_holds_each_failure_that_a_wait_finds() -> Result<()> {
    let [first, second] = [stream(), stream()];
    let [mut one, mut other] = [8; 2].map(zeros::<u32>);
    second.wait_for(&fail(&first, &mut one))?;
    fail(&second, &mut other);
    let Err(Error::Kernel(failure)) = second.wait() else { panic!("two kernels have failed") };
    assert_eq!(failure.further.len(), 1);
    assert_eq!(failure.to_string().matches("kernel Follow failed").count(), 2);
    second.download(&other).map(drop)
}

#[test]
fn a_dropped_stream_has_finished() -> Result<()> {
    let mut values = zeros::<u32>(4);
    // An event does not keep it.
    let event = launch!(stream(), AddTo, Grid::auto(), (&mut values, 1))?;
    assert_eq!(stream().download(&values)?, [1; 4]);
    stream().wait_for(&event)?;
    event.wait()
}

#[test]
fn many_pending_uses_of_one_buffer_are_all_remembered() -> Result<()> {
    let [first, second] = [stream(), stream()];
    let one = upload([1u32]);
    let mut values = zeros::<u32>(2000);
    let mut halfway = Event::default();
    for at in 0..values.len() {
        first.copy(&one, values.slice_mut(at..=at)?)?;
        if at == 999 {
            halfway = first.record()?;
        }
    }
    second.wait_for(&halfway)?;
    assert!(matches!(second.download(values.slice(999..1001)?), Err(Error::Conflict(_))));
    assert_eq!(second.download(values.slice(..1000)?)?, [1; 1000]);
    Ok(())
}

#[test]
fn captured_prints_and_recycled_buffers_hide_no_failure() -> Result<()> {
    struct Show;

    #[kernel]
    impl Kernel for Show {
        fn thread(_t: Thread, values: &[u32]) {
            println!("{}", values[0]);
        }
    }

    let [mut printed, mut recycled] = [8; 2].map(zeros::<u32>);
    fail(&stream(), &mut printed);
    assert_failed(stream().submit_capturing(&prepare!(Show, Grid::blocks(1).with_block(1), (&printed))));
    fail(&stream(), &mut recycled);
    let reader = stream();
    assert!(recycled.recycle(&reader));
    assert!(reader.download(&recycled).is_err());
    Ok(())
}

#[test]
fn many_ignored_failures_on_one_buffer_are_still_reported() -> Result<()> {
    let short = upload([1]);
    let mut values = zeros::<u32>(202);
    for at in (0..200).step_by(2) {
        launch!(stream(), super::Follow, Grid::auto(), (&short, values.slice_mut(at..at + 2)?))?;
    }
    assert_eq!(stream().download(values.slice(200..)?)?, [0; 2]);
    assert_failed(stream().download(values.slice(..2)?));
    assert_failed(stream().download(&values));
    stream().download(&values).map(drop)
}
