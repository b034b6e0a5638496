//! A device that is stuck. This has a process to itself, as its kernel runs until that ends.

use std::time::Duration;

use isokern::prelude::*;
use isokern::{Error, Options, Result};

struct Spin;

#[kernel]
impl Kernel for Spin {
    fn thread(_t: Thread, flag: &[Atomic<u32>]) {
        while flag[0].get() == 0 {}
    }
}

#[test]
fn a_kernel_that_never_ends_fails_every_later_call() -> Result<()> {
    let device = Device::open_with(&Options::new().timeout(Duration::from_secs(3)))?;
    let (stream, other, flag) = (device.stream()?, device.stream()?, device.upload(&[0u32])?);
    let mut pinned = device.pinned::<u32>(1)?;
    let spun = launch!(stream, Spin, Grid::blocks(1).with_block(1), (&flag))
        .and_then(|_| stream.copy(&flag, &mut pinned));
    let first = spun.and_then(|_| stream.wait()).unwrap_err();
    if device.info().backend == "check" && matches!(first, Error::Kernel(_)) {
        assert!(first.to_string().contains("does not end"), "{first}");
        return Ok(());
    }
    assert!(first.to_string().ends_with("is stuck: it did not answer within 3s"), "{first}");

    let later = [
        other.wait(),
        other.record().map(drop),
        device.zeros::<u8>(1).map(drop),
        stream.download(&flag).map(drop),
    ];
    assert!(later.iter().all(|result| matches!(result, Err(Error::Stuck { .. }))), "{later:?}");
    Ok(())
}
