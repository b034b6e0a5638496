//! Sharing streams and memory with cudarc.

use isokern::cuda::SharedStream;
use isokern::cuda::cudarc::driver::CudaContext;
use isokern::cuda::cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
use isokern::prelude::*;
use isokern::{Error, Options};

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Adds one to each value, slowly enough that work which is not ordered after it would come first.
struct Increment;

#[kernel]
impl Kernel for Increment {
    fn thread(t: Thread, values: &[Atomic<u32>]) {
        for i in t.stride(values.len()) {
            for _ in 0..20_000 {
                values[i].add(values[i].get() >> 31);
            }
            values[i].add(1);
        }
    }
}

fn complaint<T>(result: isokern::Result<T>) -> String {
    result.err().map(|error| error.to_string()).unwrap_or_default()
}

#[test]
fn other_backends_say_that_they_cannot_share() -> Outcome {
    let device = Device::open("cpu")?;
    assert!(complaint(SharedStream::new(&device)).contains("only a cuda device"));
    Ok(())
}

#[test]
#[ignore = "needs CUDA"]
fn lent_memory_is_ordered_with_every_stream_of_cudarc() -> Outcome {
    let device = Device::open("cuda:graphs=on")?;
    let stream = SharedStream::new(&device)?;
    let (other, mut values) = (stream.cudarc().context().new_stream()?, device.upload(&[1u32, 2, 3, 4])?);
    for theirs in [stream.cudarc(), &other] {
        stream.upload(&[1, 2, 3, 4], &mut values)?;
        launch!(stream, Increment, Grid::auto(), (&values))?;
        let mut lent = stream.lend_mut(values.slice_mut(1..3)?)?;
        assert_eq!(theirs.clone_dtoh(&lent.view())?, [3, 4]);
        theirs.memset_zeros(&mut lent.view_mut())?;
        drop(lent);
        launch!(stream, Increment, Grid::auto(), (&values))?;
        assert_eq!(stream.download(&values)?, [3, 1, 1, 6]);
    }
    Ok(())
}

#[test]
#[ignore = "needs CUDA"]
fn a_loan_is_checked_like_a_launch() -> Outcome {
    let device = Device::open("cuda")?;
    let (stream, other, mut values) =
        (SharedStream::new(&device)?, device.stream()?, device.zeros::<u32>(4)?);
    let added = launch!(other, Increment, Grid::auto(), (&values))?;
    assert!(matches!(stream.lend(&values), Err(Error::Conflict(_))));
    stream.wait_for(&added)?;
    let lent = stream.lend_mut(&mut values)?;
    stream.wait()?;
    drop(lent);
    assert!(complaint(other.download(&values)).contains("the loan at"));
    other.wait_for(&stream.record()?)?;
    assert_eq!(other.download(&values)?, [1; 4]);
    assert!(complaint(stream.lend(&device.pinned::<u32>(1)?)).contains("own memory"));
    assert!(complaint(stream.lend(&device.reopen()?.zeros::<u32>(1)?)).contains("another device"));
    Ok(())
}

#[test]
#[ignore = "needs CUDA"]
fn borrowed_memory_goes_back_to_its_own_stream() -> Outcome {
    let device = Device::open("cuda")?;
    let (other, home) = (device.stream()?, CudaContext::new(device.info().index)?.default_stream());
    for stream in [SharedStream::new(&device)?, SharedStream::from_cudarc(&device, home.clone())?] {
        let mut values = home.clone_htod(&[1u32, 2, 3])?;
        let kept = stream.borrow_mut(values.slice_mut(1..), |view| {
            let launch = prepare!(Increment, Grid::auto(), (view));
            assert!(matches!(other.submit(&launch), Err(Error::Conflict(_))));
            other.wait_for(&stream.record()?)?;
            stream.submit(&launch).and_then(|_| other.submit(&launch)).map(|_| launch)
        })?;
        assert_eq!(home.clone_dtoh(&values)?, [1, 4, 5]);
        assert!(complaint(stream.submit(&kept)).contains("has been given back"));
        assert_eq!(stream.borrow(values.as_view(), |view| stream.download(view))?, [1, 4, 5]);
        let changed =
            stream.borrow(values.as_view(), |view| launch!(stream, Increment, Grid::auto(), (view)));
        assert!(complaint(changed).contains("only to be read"));
    }
    Ok(())
}

#[test]
#[ignore = "needs CUDA"]
fn streams_that_would_lose_the_order_are_refused() -> Outcome {
    let device = Device::open("cuda")?;
    let per_thread = CudaContext::new(device.info().index)?.per_thread_stream();
    assert!(complaint(SharedStream::from_cudarc(&device, per_thread)).contains("per-thread"));
    let timed =
        Device::open_with(&Options::new().backend("cuda").timeout(std::time::Duration::from_secs(60)))?;
    assert!(complaint(SharedStream::new(&timed)).contains("without a timeout"));

    let (stream, values) = (SharedStream::new(&device)?, device.zeros::<u32>(1)?);
    launch!(stream, Increment, Grid::auto(), (&values))?;
    stream.cudarc().begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED)?;
    let captured = launch!(stream, Increment, Grid::auto(), (&values));
    stream.cudarc().end_capture(CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH)?;
    assert!(complaint(captured).contains("end the capture"));
    assert_eq!(stream.download(&values)?, [1]);
    Ok(())
}
