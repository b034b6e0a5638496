//! Choosing a device. The `isotrack` tests cover the variable, which a test cannot change for itself.

use isokern::Options;
use isokern::Result;
use isokern::prelude::*;

use super::{AddTo, stream};
use crate::device;

#[test]
fn the_cpu_is_always_there_with_the_threads_asked_for() -> Result<()> {
    let cpu = Device::open_with(&Options::new().backend(Some("cpu")).threads(Some(3)))?;
    let info = cpu.info();
    assert_eq!((info.backend, info.is_gpu, info.warp_size, info.processors), ("cpu", false, 1, 3));
    Ok(())
}

#[test]
fn a_device_is_listed_as_usable_exactly_if_it_opens() {
    let listings = Device::list();
    assert!(listings.iter().any(|listing| listing.selector == "cpu"));
    for listing in listings {
        match (listing.status, Device::open(&listing.selector)) {
            (Ok(info), Ok(opened)) => assert_eq!(info.name, opened.info().name),
            (Err(_), Err(error)) => assert!(error.to_string().contains("not available"), "{error}"),
            (status, opened) => {
                panic!("{} is {status:?}, but opening gives {:?}", listing.selector, opened.err())
            }
        }
    }
}

#[test]
fn auto_takes_a_gpu_if_one_is_usable_and_says_which() -> Result<()> {
    let has_gpu = Device::list().iter().any(|listing| listing.status.as_ref().is_ok_and(|info| info.is_gpu));
    let chosen = Device::open("auto")?;
    assert_eq!(chosen.info().is_gpu, has_gpu);
    assert!(chosen.choice().contains(chosen.info().backend), "{}", chosen.choice());
    Ok(())
}

#[test]
fn a_missing_or_misspelt_backend_is_an_error_value() {
    for selector in ["cuda:99", "cuda:x", "cpu:7", "abacus"] {
        let error = Device::open(selector).expect_err(selector).to_string();
        assert!(error.contains(selector.split(':').next().unwrap()), "{error}");
    }
}

#[test]
fn a_buffer_of_another_device_is_refused() -> Result<()> {
    let other = Device::open("cpu")?;
    let (stream, mut foreign) = (stream(), other.zeros::<u32>(4)?);
    let error = launch!(stream, AddTo, Grid::auto(), (&mut foreign, 1)).unwrap_err();
    assert!(error.to_string().contains("device"), "{error}");
    assert!(stream.download(&foreign).is_err());
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn the_suite_runs_on_a_gpu() {
    let info = device().info();
    assert!(info.is_gpu && [32, 64].contains(&info.warp_size) && info.memory_bytes > 1 << 30, "{info:?}");
}
