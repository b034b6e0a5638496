//! Kernels on the program's own memory.

use isokern::prelude::*;
use isokern::{Result, for_each};

use super::{assert_error, device, stream, upload};

#[kernel]
fn divide(t: Thread, divisors: &[u32], values: Out<u32>) {
    for (at, value) in t.own(values) {
        *value /= divisors[at];
    }
}

#[test]
fn slices_are_changed_by_the_time_that_the_call_returns() -> Result<()> {
    let (stream, other) = (stream(), stream());
    let mut values = vec![10, 20, 30, 40];
    stream.with_slices((&[2, 5], &mut values[1..3]), |(divisors, values)| {
        launch!(other, divide, Grid::auto(), (divisors, values))
    })?;
    assert_eq!(values, [10, 10, 6, 40]);
    stream.with_slices(&mut values, |values| for_each!(stream, |value: &mut u32| *value += 1, (values)))?;
    assert_eq!(values, [11, 11, 7, 41]);
    Ok(())
}

#[test]
fn a_failure_is_the_calls_error_and_no_view_outlives_it() -> Result<()> {
    let stream = stream();
    let mut values = [1, 2];
    let failed = stream.with_slices((&[1, 0], &mut values), |(divisors, values)| {
        launch!(stream, divide, Grid::auto(), (divisors, values))
    });
    assert_error(failed, "by zero");

    let ones = upload([1, 1]);
    let kept =
        stream.with_slices(&mut values, |values| Ok(prepare!(divide, Grid::auto(), (&ones, values))))?;
    assert_error(stream.submit(&kept), "given back");
    let shared = stream
        .with_slices(&values, |values| launch!(stream, divide, Grid::auto(), (&ones, values.writable())));
    assert_error(shared, "only to be read");
    Ok(())
}

#[test]
fn a_download_fills_a_slice_of_its_length() -> Result<()> {
    let (stream, buffer) = (stream(), device().upload(&[1, 2, 3])?);
    let mut values = [0; 4];
    stream.download_into(&buffer, &mut values[1..])?;
    assert_eq!(values, [0, 1, 2, 3]);
    assert_error(stream.download_into(&buffer, &mut values), "cannot copy 3 elements into 4");
    Ok(())
}
