//! A launch is a value that can be kept and run again.

use isokern::Result;
use isokern::prelude::*;

use super::{AddTo, Double, stream, upload, zeros};
use crate::device;

#[test]
fn a_replay_sees_the_buffers_as_they_are_now() -> Result<()> {
    let (stream, mut counts, mut doubled) = (stream(), zeros(3), zeros(3));
    let steps = [
        prepare!(AddTo, Grid::auto(), (&mut counts, 1)),
        prepare!(Double, Grid::auto(), (&counts, &mut doubled)),
    ];
    assert_eq!(stream.download(&counts)?, [0; 3]);
    stream.upload(&[10, 20, 30], &mut counts)?;
    for step in steps.iter().cycle().take(6) {
        stream.submit(step)?;
    }
    assert_eq!(stream.download(&doubled)?, [26, 46, 66]);
    Ok(())
}

#[test]
fn a_launch_keeps_its_buffers_alive() -> Result<()> {
    let (stream, mut output) = (stream(), zeros(500));
    let launch = prepare!(Double, Grid::auto(), (&upload(0..500), &mut output));
    let _likely_in_the_same_place = upload([9_u32; 500]);
    stream.submit(&launch)?;
    drop(launch);
    assert!(stream.download(&output)?.into_iter().eq((0..500).map(|i| 2 * i)));
    Ok(())
}

#[test]
fn replays_on_two_streams_need_ordering() -> Result<()> {
    let (a, b, mut counts) = (stream(), stream(), zeros(3));
    let launch = prepare!(AddTo, Grid::auto(), (&mut counts, 1));
    let first = a.submit(&launch)?;
    assert!(b.submit(&launch).is_err());
    b.wait_for(&first)?;
    b.submit(&launch)?;
    assert_eq!(b.download(&counts)?, [2; 3]);
    Ok(())
}

#[test]
fn entry_points_can_be_compiled_ahead() -> Result<()> {
    device().compile(&[entry!(AddTo), entry!(Double), entry!(AddTo)])?;
    let (stream, mut counts) = (stream(), zeros(1));
    launch!(stream, AddTo, Grid::auto(), (&mut counts, 4))?;
    assert_eq!(stream.download(&counts)?, [4]);
    Ok(())
}
