//! Lengths and element sizes that change the shape of a tile.

use isokern::prelude::*;
use isokern_primitives::{Key, Scratch, Sum};
use isokern_testkit::{Comparison, Outcome};

fn scrambled(i: usize) -> u32 {
    (i as u32).wrapping_mul(2_654_435_761)
}

fn assert_everywhere(holds: impl Fn(&Device) -> Outcome<bool>) {
    let comparison = Comparison::new().block_sizes([]);
    comparison.run_against(vec![true], |device| Ok(vec![holds(device)?])).unwrap();
}

#[test]
fn integers_are_summed_in_deep_tiles() {
    assert_everywhere(|device| {
        // More ordinary tiles than fill the device, and a last deep one that ends within its second layer.
        let len = (9 * device.info().processors + 1) * 3840 + 100;
        let items = Vec::from_iter((0..len).map(scrambled));
        let (stream, mut scratch, input) = (device.stream()?, Scratch::new(), device.upload(&items)?);
        let (mut scan, mut total) = (device.alloc(len)?, device.alloc(1)?);
        scratch.on(&stream).exclusive_scan(Sum, &input, &mut scan)?;
        scratch.on(&stream).reduce(Sum, &input, &mut total)?;
        let mut sum = 0u32;
        let expected = Vec::from_iter(items.iter().map(|&item| {
            sum = sum.wrapping_add(item);
            sum.wrapping_sub(item)
        }));
        Ok(stream.download(&scan)? == expected && stream.download(&total)? == [sum])
    });
}

/// A key of `N` words, of which one byte counts.
#[derive(Clone, Copy, PartialEq, Data)]
struct Record<const N: usize>([u32; N]);

#[device]
impl<const N: usize> Key for Record<N> {
    const KEY_BITS: u32 = 8;

    fn ordered_bits(self) -> u64 {
        (self.0[0] >> 24) as u64
    }
}

fn assert_sorts<const KEY: usize, const VALUE: usize>(len: usize) {
    let mut pairs = Vec::from_iter((0..len).map(|i| (Record([scrambled(i); KEY]), [i as u32; VALUE])));
    let (keys, values): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
    pairs.sort_by_key(|(key, _)| key.ordered_bits());
    assert_everywhere(|device| {
        let (stream, mut keys, mut values) =
            (device.stream()?, device.upload(&keys)?, device.upload(&values)?);
        Scratch::new().on(&stream).sort_by_key(&mut keys, &mut values)?;
        Ok(stream.download(&keys)?.into_iter().zip(stream.download(&values)?).eq(pairs.iter().copied()))
    });
}

#[test]
fn values_too_large_to_stage_move_with_their_keys() {
    // Tiles of 768 keys, and more of them than one look back covers.
    assert_sorts::<10, 5>(6500);
}

#[test]
fn keys_too_large_to_stage_are_sorted() {
    assert_sorts::<40, 1>(100);
}
