//! Buffers, views, copies and pinned memory.

use isokern::Result;
use isokern::prelude::*;

use super::{AddTo, Double, stream, upload, zeros};
use crate::device;

#[test]
fn new_buffers_are_zero_even_in_reused_memory() -> Result<()> {
    let stream = stream();
    for _ in 0..4 {
        let mut values = zeros::<u32>(1000);
        assert_eq!(stream.download(&values)?, [0; 1000]);
        launch!(stream, AddTo, Grid::auto(), (&mut values, 7))?;
        stream.wait()?;
    }
    Ok(())
}

#[test]
fn copies_touch_only_their_range() -> Result<()> {
    let (stream, source, mut target) = (stream(), upload(1..=10_u8), zeros(10));
    stream.copy(source.slice(2..8)?.slice(1..4)?, target.slice_mut(1..4)?)?;
    stream.upload(&[77, 88], target.slice_mut(5..7)?)?;
    let (front, back) = target.split_at_mut(7)?;
    stream.copy(front.slice(1..4)?, back)?;
    assert_eq!(stream.download(&target)?, [0, 4, 5, 6, 0, 77, 88, 4, 5, 6]);
    assert_eq!(stream.download(target.slice(6..8)?)?, [88, 4]);
    Ok(())
}

#[test]
fn bad_ranges_and_lengths_are_errors() {
    let (stream, source, mut target) = (stream(), zeros::<u32>(10), zeros::<u32>(9));
    let (start, end) = (5, 4);
    assert!(source.slice(..11).is_err() && source.slice(11..).is_err() && source.slice(start..end).is_err());
    assert!(source.slice(..=usize::MAX).is_err());
    assert!(source.slice(2..5).unwrap().slice(..4).is_err());
    assert!(target.split_at_mut(10).is_err());
    assert!(stream.copy(&source, &mut target).is_err());
    assert!(stream.upload(&[1, 2], &mut target).is_err());
}

#[test]
fn an_impossible_allocation_is_an_error() -> Result<()> {
    for len in [1 << 50, usize::MAX / 4] {
        assert!(device().zeros::<u64>(len).is_err() && device().pinned::<u64>(len).is_err());
    }
    assert_eq!(stream().download(&upload([3_u8]))?, [3]);
    Ok(())
}

#[test]
fn an_upload_takes_the_values_as_they_were_at_the_call() -> Result<()> {
    let (stream, mut values, mut on_device) = (stream(), vec![1_u32; 100_000], zeros(100_000));
    stream.upload(&values, &mut on_device)?;
    values.fill(2);
    assert_eq!(stream.download(&on_device)?, vec![1; values.len()]);
    Ok(())
}

#[test]
fn pinned_memory_waits_for_the_copies_that_use_it() -> Result<()> {
    let len = 1 << 18;
    let (mut source, mut result) = (device().pinned::<u32>(len)?, device().pinned::<u32>(len)?);
    let (stream, mut input, mut output) = (stream(), zeros(len), zeros(len));
    source.write()?.fill(1);
    for round in 1..5 {
        stream.copy(&source, &mut input)?;
        launch!(stream, Double, Grid::auto(), (&input, &mut output))?;
        stream.copy(&output, &mut result)?;
        source.write()?.fill(round + 1);
        assert!(result.read()?.iter().all(|&value| value == 2 * round));
    }
    Ok(())
}

#[test]
fn large_pinned_memory_starts_as_zeros_and_is_copied_whole() -> Result<()> {
    let stream = stream();
    for len in [(1 << 20) - 1, 1 << 20, (3 << 20) + 1] {
        let (mut source, mut result) = (device().pinned::<u32>(len)?, device().pinned::<u32>(len)?);
        assert!(source.read()?.iter().all(|&value| value == 0));
        source.write()?.iter_mut().zip(1..).for_each(|(value, number)| *value = number);
        let mut on_device = zeros(len);
        stream.copy(&source, &mut on_device)?;
        drop(source);
        stream.copy(&on_device, &mut result)?;
        assert!(result.read()?.iter().copied().eq(1..=len as u32));
    }
    Ok(())
}

#[test]
fn offsets_past_2_gib_are_right() -> Result<()> {
    const FAR: usize = (1 << 31) + 5;

    struct Mark;
    #[kernel]
    impl Kernel for Mark {
        fn thread(t: Thread, start: usize, bytes: &[Scatter<u8>]) {
            for i in t.stride(3) {
                bytes[start + i].set(bytes[start + i].get() + (bytes.len() >> 30) as u8 + i as u8);
            }
        }
    }

    let (stream, mut bytes) = (stream(), zeros::<u8>(FAR + 4));
    stream.upload(&[10, 20, 30], bytes.slice_mut(FAR..FAR + 3)?)?;
    launch!(stream, Mark, Grid::auto(), (FAR, &mut bytes))?;
    launch!(stream, Mark, Grid::auto(), (0, bytes.slice_mut(FAR + 1..)?))?;
    assert_eq!(stream.download(bytes.slice(FAR - 1..)?)?, [0, 12, 23, 35, 2]);
    assert_eq!(stream.download(bytes.slice(..10)?)?, [0; 10]);
    Ok(())
}

#[test]
fn a_buffer_outlives_its_use_by_another_stream() -> Result<()> {
    let len = 1 << 18;
    let (busy, other, mut output) = (stream(), stream(), zeros(len));
    let input = upload(0..len as u32);
    for _ in 0..20 {
        launch!(busy, Double, Grid::auto(), (&input, &mut output))?;
    }
    drop(input);
    // Were the memory free already, one of these would be likely to get it.
    for _ in 0..4 {
        launch!(other, AddTo, Grid::auto(), (&mut zeros(len), 9))?;
    }
    drop(other);
    assert!(busy.download(&output)?.into_iter().eq((0..len as u32).map(|i| 2 * i)));
    Ok(())
}
