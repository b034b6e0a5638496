//! Shared memory, barriers and atomics: `cargo run --release -p isokern --example histogram`.
//!
//! Each block counts in shared memory, and adds its counts to the device's only at the end. Sums of integers do not
//! depend on the order of the threads.

use isokern::prelude::*;

/// The totals of three dice, from 0 to 18.
const BINS: usize = 19;

struct Histogram;

#[kernel]
impl Kernel for Histogram {
    type Shared = [Atomic<u32>; BINS];
    const BLOCK: BlockSize = BlockSize::preferred(256);

    fn thread(t: Thread<Self::Shared>, values: &[u8], counts: &[Atomic<u32>]) {
        let local = t.shared();
        for bin in t.block_stride(BINS) {
            local[bin].set(0);
        }
        t.sync();
        for i in t.stride(values.len()) {
            local[values[i] as usize].add(1);
        }
        t.sync();
        for bin in t.block_stride(BINS) {
            counts[bin].add(local[bin].get());
        }
    }
}

/// Goes through the 216 ways in which three dice can fall, again and again.
fn throw_dice(throws: usize) -> Vec<u8> {
    (0..throws).map(|i| (3 + i % 6 + i / 6 % 6 + i / 36 % 6) as u8).collect()
}

fn run(device: &Device, throws: usize) -> isokern::Result<()> {
    let values = throw_dice(throws);

    let (stream, counts) = (device.stream()?, device.zeros::<u32>(BINS)?);
    launch!(stream, Histogram, Grid::auto(), (&device.upload(&values)?, &counts))?;
    let counts = stream.download(&counts)?;

    for (total, &count) in counts.iter().enumerate() {
        assert_eq!(count as usize, values.iter().filter(|&&value| usize::from(value) == total).count());
        println!("{total:2} {count:7} {}", "#".repeat(400 * count as usize / throws));
    }
    Ok(())
}

fn main() -> isokern::Result<()> {
    let device = Device::from_env()?;
    println!("{}", device.choice());
    run(&device, 1_000_000)
}

#[test]
fn it_counts() -> isokern::Result<()> {
    [Device::from_env()?, Device::open("check")?].iter().try_for_each(|device| run(device, 2000))
}
