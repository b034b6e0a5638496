//! Each kernel of the crate gives the same bits on every backend, and is clean under `check`.

mod barriers;
mod shapes;

use isokern::prelude::*;
use isokern_primitives::{EvenBins, NO_VERTEX, Scratch, Sum};
use isokern_testkit::strategy::{awkward, buffers, buffers_up_to, finite};
use isokern_testkit::{Outcome, same_as, same_everywhere};
use proptest::prelude::*;

/// More than two tiles of a scan or a sort, so that blocks wait for each other.
const LONG: usize = 8193;

fn config() -> ProptestConfig {
    let usual = isokern_testkit::config();
    ProptestConfig { cases: usual.cases.div_ceil(4), ..usual }
}

/// The inclusive scan, and the sum.
fn sums(device: &Device, items: &[f32]) -> Outcome<(Vec<f32>, Vec<f32>)> {
    let (stream, mut scratch, input) = (device.stream()?, Scratch::new(), device.upload(items)?);
    let (mut scan, mut total) = (device.alloc(items.len())?, device.alloc(1)?);
    scratch.on(&stream).inclusive_scan(Sum, &input, &mut scan)?;
    scratch.on(&stream).reduce(Sum, &input, &mut total)?;
    Ok((stream.download(&scan)?, stream.download(&total)?))
}

/// The sorted keys, and where each was. With offsets, each segment is sorted by itself.
fn sorted(device: &Device, keys: &[i16], offsets: Option<&[u32]>) -> Outcome<(Vec<i16>, Vec<u32>)> {
    let (stream, mut scratch) = (device.stream()?, Scratch::new());
    let (mut places, mut keys) =
        (device.upload(&Vec::from_iter(0..keys.len() as u32))?, device.upload(keys)?);
    match offsets {
        Some(offsets) => {
            scratch.on(&stream).segmented_sort_by_key(&mut keys, &mut places, &device.upload(offsets)?)
        }
        None => scratch.on(&stream).sort_by_key(&mut keys, &mut places),
    }?;
    Ok((stream.download(&keys)?, stream.download(&places)?))
}

fn sorted_in_rust(keys: &[i16], offsets: &[u32]) -> (Vec<i16>, Vec<u32>) {
    let mut pairs: Vec<_> = keys.iter().copied().zip(0..).collect();
    offsets.windows(2).for_each(|ends| pairs[ends[0] as usize..ends[1] as usize].sort());
    pairs.into_iter().unzip()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn fill(len in isokern_testkit::strategy::lengths(LONG), value in awkward::<(u8, f64)>()) {
        same_as(vec![value; len], |device| {
            let (stream, mut output) = (device.stream()?, device.alloc(len)?);
            Scratch::new().on(&stream).fill(&mut output, value)?;
            Ok(stream.download(&output)?)
        })?;
    }

    #[test]
    fn scan_and_reduce(items in buffers_up_to(LONG, prop_oneof![200 => -1e3..1e3f32, 1 => finite::<f32>()])) {
        same_everywhere(|device| sums(device, &items))?;
    }

    #[test]
    fn rows(items in buffers_up_to(LONG, -1e3..1e3f32), rows in 1..5usize) {
        let columns = (items.len() / rows).max(1);
        let items = &items[..items.len() / columns * columns];
        same_everywhere(|device| {
            let (stream, mut scratch, input) = (device.stream()?, Scratch::new(), device.upload(items)?);
            let (mut scan, mut totals) = (device.alloc(items.len())?, device.alloc(items.len() / columns)?);
            scratch.on(&stream).scan_rows(Sum, &input, columns, &mut scan)?;
            scratch.on(&stream).reduce_rows(Sum, &input, columns, &mut totals)?;
            Ok((stream.download(&scan)?, stream.download(&totals)?))
        })?;
    }

    #[test]
    fn compact(flags in buffers_up_to(LONG, awkward::<u32>())) {
        let kept = (0..).zip(&flags).filter(|&(_, &flag)| flag != 0);
        same_as(kept.map(|(index, &flag)| (flag, index)).unzip::<u32, u32, Vec<_>, Vec<_>>(), |device| {
            let (stream, mut scratch, input) = (device.stream()?, Scratch::new(), device.upload(&flags)?);
            let (mut items, mut indices) = (device.alloc(flags.len())?, device.alloc(flags.len())?);
            let mut count = device.alloc(1)?;
            scratch.on(&stream).compact(&input, &input, &mut items, &mut count)?;
            scratch.on(&stream).compact_indices(&input, &mut indices, &mut count)?;
            let count = stream.download(&count)?[0] as usize;
            Ok((stream.download(items.slice(..count)?)?, stream.download(indices.slice(..count)?)?))
        })?;
    }

    #[test]
    fn histogram(items in buffers_up_to(LONG, awkward::<f32>()), bins in prop_oneof![1..300usize, Just(20_000)]) {
        same_everywhere(|device| {
            let (stream, mut counts) = (device.stream()?, device.alloc(bins)?);
            Scratch::new().on(&stream).histogram(EvenBins::new(-900.0, 500.0), &device.upload(&items)?, &mut counts)?;
            Ok(stream.download(&counts)?)
        })?;
    }

    #[test]
    fn sort(keys in buffers_up_to(LONG, awkward::<i16>())) {
        same_as(sorted_in_rust(&keys, &[0, keys.len() as u32]), |device| sorted(device, &keys, None))?;
    }

    #[test]
    fn segmented_sort(keys in buffers(awkward::<i16>()), cuts in buffers_up_to(9, 0.0..1.0)) {
        let mut offsets: Vec<_> = cuts.iter().chain(&[0.0, 1.0]).map(|share| (share * keys.len() as f64) as u32).collect();
        offsets.sort();
        same_as(sorted_in_rust(&keys, &offsets), |device| sorted(device, &keys, Some(&offsets)))?;
    }

    #[test]
    fn components(edges in buffers([0..600u32, 0..600].prop_map(|[a, b]| [a, if b < 20 { NO_VERTEX } else { b }]))) {
        same_everywhere(|device| {
            let (stream, mut labels) = (device.stream()?, device.alloc(600)?);
            Scratch::new().on(&stream).connected_components(&device.upload(&edges)?, &mut labels)?;
            Ok(stream.download(&labels)?)
        })?;
    }
}
