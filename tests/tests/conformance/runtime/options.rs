//! Graphs, folded constants and timeouts change no result.

use std::time::Duration;

use isokern::prelude::*;
use isokern::{Error, Options, Result};

#[derive(Clone, Copy, Data)]
struct Line {
    is_used: bool,
    slope: u64,
    offsets: [u16; 2],
}

struct Advance;

#[kernel]
impl Kernel for Advance {
    fn thread(t: Thread, line: &Line, below: u64, values: Out<u64>) {
        for (i, value) in t.own(values) {
            assert!(*value < below);
            if line.is_used {
                *value = line.slope * *value + line.offsets[i % 2] as u64;
            }
        }
    }
}

const DOUBLE: Line = Line { is_used: true, slope: 2, offsets: [0, 1] };
const COUNT: Line = Line { is_used: true, slope: 1, offsets: [1, 3] };

fn devices() -> Result<Vec<Device>> {
    let options = [
        Options::new().graphs(true),
        Options::new().fold_constants(true),
        Options::new().timeout(Duration::from_secs(600)),
    ];
    options.iter().map(Device::open_with).collect()
}

#[test]
fn a_series_that_repeats_or_changes_gives_its_results() -> Result<()> {
    for device in devices()? {
        let (stream, mut values, mut expected) = (device.stream()?, device.zeros(2)?, [0, 0]);
        for last in [COUNT, COUNT, COUNT, DOUBLE, COUNT, DOUBLE] {
            for line in [COUNT, DOUBLE, last] {
                launch!(stream, Advance, Grid::auto(), (&line, u64::MAX, &mut values))?;
                expected = [0, 1].map(|i| line.slope * expected[i] + u64::from(line.offsets[i]));
            }
            assert_eq!(stream.download(&values)?, expected);
        }
    }
    Ok(())
}

#[test]
fn a_failure_in_a_repeated_series_is_reported_once() -> Result<()> {
    for device in devices()? {
        let (stream, mut values) = (device.stream()?, device.zeros(1)?);
        let mut series = || {
            let ends = [(); 4].map(|()| launch!(stream, Advance, Grid::auto(), (&COUNT, 10, &mut values)));
            ends.into_iter().last().unwrap()?.wait().map(|()| stream.record())
        };
        let good = series().and_then(|_| series())??;
        assert!(matches!(series(), Err(Error::Kernel(failure)) if failure.kernel == "Advance"));
        good.wait()?;
        assert_eq!(stream.download(&values)?, [10]);
    }
    Ok(())
}

#[test]
fn pinned_memory_of_one_device_can_be_copied_by_another() -> Result<()> {
    let (device, other) = (crate::device(), crate::device().reopen()?);
    let (mut pinned, mut values, stream) = (other.pinned(3)?, device.zeros(3)?, device.stream()?);
    pinned.write()?.copy_from_slice(&[1, 2, 3]);
    stream.copy(&pinned, &mut values)?;
    launch!(stream, Advance, Grid::auto(), (&DOUBLE, 9, &mut values))?;
    stream.copy(&values, &mut pinned)?;
    assert_eq!(pinned.read()?[..], [2, 5, 6]);
    Ok(())
}
