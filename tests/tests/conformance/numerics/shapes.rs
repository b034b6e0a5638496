//! Views and outputs of several dimensions, against `ndarray`.

use isokern::prelude::*;
use isokern::{Out2, Out3, OutN, Result, Shaped, View2, View3, ViewN};
use ndarray::{Array2, Array3, Axis, Slice, s};

use super::{assert_error, device, stream, upload};

fn numbered(shape: [usize; 3]) -> Array3<u32> {
    Array3::from_shape_fn(shape, |(z, y, x)| (10_000 * z + 100 * y + x) as u32)
}

#[kernel]
fn add_to<const D: usize>(t: Thread, from: ViewN<u32, D>, to: OutN<u32, D>) {
    for (at, to) in t.own(to) {
        *to += from[at];
    }
}

#[test]
fn parts_steps_and_exchanged_axes_are_those_of_ndarray() -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(3);
    let stream = stream();
    for _ in 0..40 {
        let shape = [rng.usize(..5), rng.usize(1..7), rng.usize(1..40)];
        let mut expected = numbered(shape);
        let from = Shaped::from_array(device(), &expected)?;
        let mut to = Shaped::from_array(device(), &expected)?;
        let (mut read, mut written, mut part) = (from.view(), to.view_mut(), expected.view_mut());
        for _ in 0..rng.u8(..4) {
            let (axis, other, step) = (rng.usize(..3), rng.usize(..3), rng.usize(1..4));
            let end = rng.usize(part.shape()[axis] / 2..=part.shape()[axis]);
            let start = rng.usize(..=end / 2);
            read = read.slice(axis, start..end)?.step(axis, step)?.swap_axes(axis, other)?;
            written = written.slice(axis, start..end)?.step(axis, step)?.swap_axes(axis, other)?;
            part.slice_axis_inplace(Axis(axis), Slice::from(start..end).step_by(step as isize));
            part.swap_axes(axis, other);
        }
        assert_eq!(read.to_array(&stream)?, part);
        let grid = if rng.bool() { Grid::auto() } else { Grid::blocks(3).with_block(rng.usize(1..9)) };
        launch!(stream, add_to<3>, grid, (&read, &mut written))?;
        part *= 2;
        assert_eq!(to.to_array(&stream)?, expected);
    }
    Ok(())
}

#[kernel]
fn windows(t: Thread, first: Out3<u32>, second: Out3<u32>) {
    'all: for ([z, y, x], (first, second)) in t.own((first.interior(1), second.within([0..9, 2..4, 0..6]))) {
        if x == 3 {
            continue 'all;
        }
        *first = (10_000 * z + 100 * y + x) as u32;
        *second += 1;
    }
}

#[test]
fn a_tuple_is_owned_where_its_windows_meet() -> Result<()> {
    let shape = [4, 6, 9];
    let (mut first, mut second) = (Shaped::zeros(device(), shape)?, Shaped::zeros(device(), shape)?);
    let stream = stream();
    launch!(stream, windows, Grid::auto(), (&mut first, &mut second))?;
    let mut visits = Array3::<u32>::zeros(shape);
    visits.slice_mut(s![1..3, 2..4, 1..6]).fill(1);
    visits.slice_mut(s![.., .., 3]).fill(0);
    assert_eq!(second.to_array(&stream)?, visits);
    assert_eq!(first.to_array(&stream)?, numbered(shape) * visits);

    launch!(stream, windows, Grid::auto(), (&mut first, &mut Shaped::zeros(device(), [4, 5, 9])?))?;
    assert_error(stream.wait(), "the lengths 6 and 5 along axis 1");
    Ok(())
}

#[test]
fn owning_a_shape_leaves_the_launch_to_the_device() -> Result<()> {
    assert_eq!(entry!(windows).leeway()?, entry!(pair).leeway()?);
    assert_eq!(entry!(add_to<3>).leeway()?, entry!(single).leeway()?);
    assert_eq!(entry!(pair).leeway()?, entry!(single).leeway()?);
    Ok(())
}

#[kernel]
fn single(t: Thread, out: Out<u32>) {
    for (at, out) in t.own(out) {
        *out = at as u32;
    }
}

#[kernel]
fn pair(t: Thread, first: Out<u32>, second: Out<f32>) {
    for (at, (first, second)) in t.own((first, second)) {
        (*first, *second) = (at as u32, 0.5);
    }
}

#[test]
fn plain_outputs_are_owned_together_if_they_have_one_length() -> Result<()> {
    let (mut first, mut second) = (upload([9; 3]), upload([9.0; 3]));
    let stream = stream();
    launch!(stream, pair, Grid::auto(), (&mut first, &mut second))?;
    assert_eq!((stream.download(&first)?, stream.download(&second)?), (vec![0, 1, 2], vec![0.5; 3]));
    launch!(stream, pair, Grid::auto(), (&mut first, second.slice_mut(1..)?))?;
    assert_error(stream.wait(), "the lengths 3 and 2");
    Ok(())
}

/// Each thread stops at its own first 7, and asks for a window of its own.
#[kernel]
fn stop_early(t: Thread, out: Out2<u32>) {
    for (_, value) in t.own(out.interior(t.global_index() % 2)) {
        if *value == 7 {
            break;
        }
        *value += 1;
    }
}

#[test]
fn an_element_has_one_thread_whose_break_ends_all_its_rows() -> Result<()> {
    let start = Array2::from_shape_fn([5, 4], |(y, x)| if (y, x) == (3, 0) { 7 } else { 0 });
    let mut values = Shaped::from_array(device(), &start)?;
    let stream = stream();
    launch!(stream, stop_early, Grid::blocks(1).with_block(2), (&mut values))?;
    assert_eq!(values.download(&stream)?, [1, 0, 1, 0, 1, 1, 1, 0, 1, 1, 1, 0, 7, 1, 0, 0, 0, 0, 0, 0]);
    Ok(())
}

#[kernel]
fn look_around(t: Thread, input: View2<u32>, turned: View2<Scatter<u32>>, counts: View2<Atomic<u32>>) {
    let [rows, columns] = input.shape();
    for y in t.stride(rows) {
        for x in 0..columns {
            let left = input.get([y, x - 1]).copied().unwrap_or(1000);
            turned.swap_axes(0, 1)[[y, x]].set(left + input.slice(1, x..columns).row(y)[0]);
            counts[[0, x % 2]].add(1);
        }
    }
}

#[test]
fn kernels_slice_turn_and_probe_views() -> Result<()> {
    let input = Shaped::new(upload(1..7), [2, 3])?;
    let (mut turned, counts) = (Shaped::zeros(device(), [3, 2])?, Shaped::zeros(device(), [1, 2])?);
    let stream = stream();
    launch!(stream, look_around, Grid::auto(), (&input, &mut turned, &counts))?;
    assert_eq!(turned.download(&stream)?, [1001, 1004, 3, 9, 5, 11]);
    assert_eq!(counts.download(&stream)?, [4, 2]);

    let columns = Shaped::new(upload(1..7), [3, 2])?.swap_axes(0, 1)?;
    launch!(stream, look_around, Grid::auto(), (&columns, &mut turned, &counts))?;
    assert_error(stream.wait(), "do not lie side by side");
    Ok(())
}

#[kernel]
fn read_one(t: Thread, input: View3<u32>, at: [usize; 3], out: Out<u32>) {
    for (_, out) in t.own(out) {
        *out = input[at];
    }
}

#[test]
fn what_does_not_fit_a_shape_is_an_error() -> Result<()> {
    let input = Shaped::new(upload(0..24), [2, 3, 4])?;
    let stream = stream();
    launch!(stream, read_one, Grid::auto(), (&input, [0, 3, 0], &mut upload([0])))?;
    let message = stream.wait().unwrap_err().to_string();
    assert!(
        message.contains("axis 1 has length 3 but the index is 3") && message.contains(file!()),
        "{message}"
    );
    assert_error(Shaped::new(upload(0..5u32), [2, 3]), "5 elements cannot have the shape [2, 3]");
    assert_error(Shaped::new(upload(0..0u32), [1 << 32, 1 << 32]), "cannot have the shape");
    assert_error(input.view().slice(3, ..), "no axis 3");
    assert_error(input.view().slice(0, 1..3), "1..3");
    assert_error(input.view().step(0, 0), "must not be 0");
    Ok(())
}

#[kernel]
fn mirror_edge(t: Thread, reach: usize, input: View2<u32>, output: Out2<u32>) {
    let rows = output.shape()[0];
    for ([y, x], item) in t.own(output.within([rows - 1..rows, 0..3])) {
        *item = input[[y, x + reach]] + input.shape()[1] as u32;
    }
}

/// A GPU compiles the first few into the kernel.
#[test]
#[ignore = "needs a GPU"]
fn large_shapes_keep_their_results_and_checks() -> Result<()> {
    let stream = stream();
    for columns in [1024, 1025, 1024, 1031, 2048, 1500, 1100, 1025] {
        let input = Shaped::new(upload(0..1024 * columns as u32), [1024, columns])?;
        let mut output = Shaped::zeros(device(), input.shape())?;
        launch!(stream, mirror_edge, Grid::auto(), (1, &input, &mut output))?;
        let first = 1024 * columns as u32 + 1;
        assert_eq!(output.download(&stream)?[1023 * columns - 1..][..5], [0, first, first + 1, first + 2, 0]);
        launch!(stream, mirror_edge, Grid::auto(), (columns - 2, &input, &mut output))?;
        assert_error(
            output.download(&stream),
            &format!("axis 1 has length {columns} but the index is {columns}"),
        );
    }
    Ok(())
}

#[test]
fn any_strides_are_read_but_only_distinct_elements_are_written() -> Result<()> {
    let (stream, mut items) = (stream(), upload(0..7u32));
    assert_eq!(Shaped::with_strides(items.view(), [2, 3], [0, 3])?.download(&stream)?, [0, 3, 6, 0, 3, 6]);
    assert_eq!(Shaped::with_strides(items.view_mut(), [2, 2], [1, 4])?.download(&stream)?, [0, 4, 1, 5]);
    assert_eq!(Shaped::with_strides(items.view_mut(), [0, 9], [0, 99])?.download(&stream)?.len(), 0);
    for strides in [[0, 1], [1, 1], [2, 1]] {
        assert_error(Shaped::with_strides(items.view_mut(), [2, 3], strides), "two indices one element");
    }
    for strides in [[1, 3], [usize::MAX, 1]] {
        assert_error(Shaped::with_strides(items.view(), [2, 3], strides), "does not fit in 7");
    }
    Ok(())
}
