//! Each kind of parameter, and kernels with several entry points or generic parameters.

use std::marker::PhantomData;
use std::ops::Mul;

use isokern::Result;
use isokern::prelude::*;

use super::{stream, upload, zeros};

#[derive(Clone, Copy, Data)]
struct Calibration {
    enabled: bool,
    gains: [f32; 100],
    offset: f64,
}

#[test]
fn values_and_constant_memory_arrive_intact() -> Result<()> {
    struct Echo;
    #[kernel]
    impl Kernel for Echo {
        fn thread(
            t: Thread,
            byte: i8,
            wide: u64,
            pair: (u16, f64),
            table: &Calibration,
            mut rest: [i16; 3],
            out: Out<[f64; 5]>,
        ) {
            for (i, echo) in t.own(out) {
                rest[0] += 1;
                let calibrated = if table.enabled { f64::from(table.gains[i]) + table.offset } else { 0.0 };
                *echo = [
                    f64::from(byte),
                    (wide >> 40) as f64,
                    f64::from(pair.0) + pair.1,
                    calibrated,
                    f64::from(rest[0] + rest[2]),
                ];
            }
        }
    }

    let table = Calibration { enabled: true, gains: std::array::from_fn(|i| i as f32), offset: 0.5 };
    let (stream, mut out) = (stream(), zeros(100));
    launch!(
        stream,
        Echo,
        Grid::items(100).with_block(10),
        (-3, 7 << 40, (9, 0.25), &table, [10, 20, 30], &mut out)
    )?;
    let expected: Vec<_> = (0..100).map(|i| [-3.0, 7.0, 9.25, f64::from(i) + 0.5, 41.0]).collect();
    assert_eq!(stream.download(&out)?, expected);
    Ok(())
}

#[test]
fn out_gives_each_element_of_a_view_or_its_prefix_to_one_thread() -> Result<()> {
    struct AddFirst;
    #[kernel]
    impl Kernel for AddFirst {
        fn thread(t: Thread, input: &[usize], count: usize, out: Out<usize>) {
            let len = out.len();
            for (i, value) in t.own(out.prefix(count)) {
                *value += input[i] + 1000 * len;
            }
        }
    }

    let (stream, input) = (stream(), upload(0..900));
    for grid in [Grid::auto(), Grid::items(1), Grid::items(5000), Grid::blocks(3).with_block(7)] {
        let mut out = upload([1; 800]);
        launch!(stream, AddFirst, grid, (input.slice(50..)?, 600, out.slice_mut(3..703)?))?;
        let expected = (0..800).map(|i| if (3..603).contains(&i) { 1 + (i - 3 + 50) + 700_000 } else { 1 });
        assert!(stream.download(&out)?.into_iter().eq(expected));
    }
    Ok(())
}

#[test]
fn scatter_reads_and_writes_anywhere_at_any_width() -> Result<()> {
    struct Permute;
    #[kernel]
    impl Kernel for Permute {
        fn thread(t: Thread, bytes: &[Scatter<u8>], records: &[Scatter<[f32; 3]>]) {
            for i in t.stride(bytes.len()) {
                let to = i * 7 % bytes.len();
                bytes[to].set(bytes[to].get() + i as u8);
                records[to].set([i as f32, records[to].get()[1], -1.0]);
            }
        }
    }

    let (stream, mut bytes, mut records) = (stream(), upload([1_u8; 250]), upload([[0.5_f32; 3]; 250]));
    launch!(stream, Permute, Grid::auto(), (&mut bytes, &mut records))?;
    let (bytes, records) = (stream.download(&bytes)?, stream.download(&records)?);
    for i in 0..250 {
        assert_eq!((bytes[i * 7 % 250], records[i * 7 % 250]), (i as u8 + 1, [i as f32, 0.5, -1.0]));
    }
    Ok(())
}

struct NumberSegments;

#[kernel]
impl Kernel for NumberSegments {
    fn thread(t: Thread, segments: Segments<u32>) {
        for (k, part) in t.own_segments(segments) {
            for (i, value) in part.iter_mut().enumerate() {
                *value += 10 * k as u32 + i as u32;
            }
        }
    }
}

#[test]
fn segments_go_to_one_thread_each() -> Result<()> {
    let (stream, offsets) = (stream(), upload([1, 3, 3, 4, 7]));
    for grid in [Grid::auto(), Grid::blocks(1).with_block(3)] {
        let mut values = upload([100; 8]);
        launch!(stream, NumberSegments, grid, ((&mut values, &offsets)))?;
        assert_eq!(stream.download(&values)?, [100, 100, 101, 120, 130, 131, 132, 100]);
    }
    Ok(())
}

#[test]
fn segments_that_overlap_or_overrun_are_an_error() {
    for offsets in [[0, 5, 2, 8], [0, 2, 4, 9]] {
        let (stream, offsets, mut values) = (stream(), upload(offsets), zeros(8));
        let launched = launch!(stream, NumberSegments, Grid::auto(), ((&mut values, &offsets)));
        assert!(launched.and_then(|_| stream.wait()).is_err());
    }
}

#[derive(Args)]
struct Threshold<'a> {
    input: &'a [f32],
    cut: f32,
    passed: &'a [Atomic<u32>],
    excess: &'a [Scatter<f32>],
}

#[device]
impl Threshold<'_> {
    fn apply(&self, i: usize) {
        if self.input[i] > self.cut {
            self.passed[0].add(1);
            self.excess[i].set(self.input[i] - self.cut);
        }
    }
}

#[test]
fn a_struct_of_parameters_is_one_argument() -> Result<()> {
    struct Apply;
    #[kernel]
    impl Kernel for Apply {
        fn thread(t: Thread, threshold: Threshold) {
            for i in t.stride(threshold.input.len()) {
                threshold.apply(i);
            }
        }
    }

    let (stream, input, passed, mut excess) = (stream(), upload([1.0, 5.0, 2.0, 3.5]), zeros(1), zeros(4));
    let arguments = ThresholdArgs { input: &input, cut: 2.0, passed: &passed, excess: &mut excess };
    launch!(stream, Apply, Grid::auto(), (arguments))?;
    assert_eq!((stream.download(&passed)?, stream.download(&excess)?), (vec![2], vec![0.0, 3.0, 0.0, 1.5]));
    Ok(())
}

#[test]
fn entry_points_and_instances_of_one_kernel_are_distinct() -> Result<()> {
    struct Power<T, const N: usize>(PhantomData<T>);
    const RAISE: u32 = 0;
    const SCALE: u32 = 5;

    #[kernel]
    impl<T: Data + Mul<Output = T>, const N: usize> Kernel<RAISE> for Power<T, N> {
        fn thread(t: Thread, values: Out<T>) {
            for (_, value) in t.own(values) {
                let base = *value;
                for _ in 1..N {
                    *value = *value * base;
                }
            }
        }
    }

    #[kernel]
    impl<T: Data + Mul<Output = T>, const N: usize> Kernel<SCALE> for Power<T, N> {
        fn thread(t: Thread, factor: T, values: Out<T>) {
            for (_, value) in t.own(values) {
                *value = *value * factor;
            }
        }
    }

    let (stream, mut integers, mut floats) = (stream(), upload([2, -3]), upload([0.5]));
    launch!(stream, Power::<i32, 2>[RAISE], Grid::auto(), (&mut integers))?;
    launch!(stream, Power::<i32, 3>, Grid::auto(), (&mut integers))?;
    launch!(stream, Power::<i32, 3>[SCALE], Grid::auto(), (10, &mut integers))?;
    launch!(stream, Power::<f64, 3>[RAISE], Grid::auto(), (&mut floats))?;
    assert_eq!((stream.download(&integers)?, stream.download(&floats)?), (vec![640, 7290], vec![0.125]));
    Ok(())
}
