//! `isokern-primitives` beside CUB on a GPU, and beside rayon's sort and plain loops on the CPU.

use anyhow::Result;
use bytemuck::cast_slice;
use isokern::prelude::*;
use isokern_primitives::{Scratch, Sum};
use rayon::prelude::*;

use crate::contest::{Contender, Contest, Peer, Summary};
use crate::data::random;
use crate::results::{Row, Target};
use crate::sides::{Host, Library, Ours, Problem};

const LEN: usize = 1 << 26;
/// rayon would take seconds to sort `LEN` pairs.
const SORTED_ON_CPU: usize = 1 << 23;

fn integers(len: usize, seed: u64) -> Vec<u32> {
    random(len, seed, |[bits]| bits as u32)
}

pub fn scan(device: &Device) -> Result<Vec<Row>> {
    let items = integers(LEN, 1);
    let (input, mut scratch) = (device.upload(&items)?, Scratch::new());
    let peer = |name, outputs: usize, by_hand: fn(&[u32], &mut [u32])| {
        if device.info().is_gpu {
            let problem = Problem { output_bytes: 4 * outputs, ..Problem::new(name, [&items, &[]], LEN) };
            return Library::CUB.peer(device, &problem, Target::Share(0.98));
        }
        let items = &items;
        Ok(Peer::new(
            "a plain loop",
            Target::Share(1.0),
            Host::new(outputs, move |sums| by_hand(items, sums)),
        ))
    };
    let contest = |name: &str, arrays: usize| {
        let contest = Contest::new(device, &format!("{name}, 2^26 integers"));
        Contest { rounds: 7, ..contest.amount((arrays * 4 * LEN) as f64, "GB/s") }
    };

    let ours = Ours::new(device, 1, |stream, total| scratch.on(stream).reduce(Sum, &input, total))?;
    let reduced = contest("reduce", 1).run(ours, vec![peer("reduce", 1, plain_total)?])?;
    let ours = Ours::new(device, LEN, |stream, sums| scratch.on(stream).inclusive_scan(Sum, &input, sums))?;
    Ok([reduced, contest("scan", 2).run(ours, vec![peer("scan", LEN, plain_scan)?])?].concat())
}

fn plain_total(items: &[u32], total: &mut [u32]) {
    total[0] = items.iter().fold(0, |sum, &item| sum.wrapping_add(item));
}

fn plain_scan(items: &[u32], sums: &mut [u32]) {
    let mut running = 0u32;
    for (sum, &item) in sums.iter_mut().zip(items) {
        running = running.wrapping_add(item);
        *sum = running;
    }
}

pub fn sort(device: &Device) -> Result<Vec<Row>> {
    let len = if device.info().is_gpu { LEN } else { SORTED_ON_CPU };
    // The keys, and then each one's position as its value.
    let mut unsorted = integers(2 * len, 1);
    unsorted[len..].par_iter_mut().enumerate().for_each(|(position, value)| *value = position as u32);
    let (keys, values) = unsorted.split_at(len);
    let ours = InPlace {
        stream: device.stream()?,
        scratch: Scratch::new(),
        unsorted: device.upload(&unsorted)?,
        pairs: device.zeros(2 * len)?,
    };
    let peer = if device.info().is_gpu {
        let problem = Problem { output_bytes: 8 * len, ..Problem::new("sort", [keys, values], len) };
        Library::CUB.peer(device, &problem, Target::Share(0.95))?
    } else {
        let form = |sort| Box::new(Packed { keys, values, pairs: Vec::new(), sort }) as Box<dyn Contender>;
        let forms = vec![form(<[u64]>::par_sort), form(<[u64]>::par_sort_unstable)];
        Peer { name: "rayon's sort", target: Target::Share(1.0), forms }
    };
    let contest = Contest::new(device, &format!("sort by key, 2^{} pairs", len.ilog2()));
    Contest { rounds: 5, times: 1, lead_in: 0, ..contest.amount(1e3 * len as f64, "Mpair/s") }
        .run(ours, vec![peer])
}

struct InPlace {
    stream: Stream,
    scratch: Scratch,
    unsorted: Buffer<u32>,
    pairs: Buffer<u32>,
}

impl Contender for InPlace {
    fn reset(&mut self) -> Result<()> {
        self.stream.copy(&self.unsorted, &mut self.pairs)?;
        Ok(self.stream.wait()?)
    }

    fn run(&mut self, _once: usize) -> Result<()> {
        let (keys, values) = self.pairs.split_at_mut(self.unsorted.len() / 2)?;
        self.scratch.on(&self.stream).sort_by_key(keys, values)?;
        Ok(self.stream.wait()?)
    }

    fn result(&mut self, summary: Summary) -> Result<u64> {
        Ok(summary(cast_slice(&self.stream.download(&self.pairs)?)))
    }
}

/// Each pair as one integer, which a comparison sorts fastest. The values ascend, so even an unstable sort gives
/// the stable order.
struct Packed<'a> {
    keys: &'a [u32],
    values: &'a [u32],
    pairs: Vec<u64>,
    sort: fn(&mut [u64]),
}

impl Contender for Packed<'_> {
    fn reset(&mut self) -> Result<()> {
        let pack = |(&key, &value): (&u32, &u32)| u64::from(key) << 32 | u64::from(value);
        self.keys.par_iter().zip(self.values).map(pack).collect_into_vec(&mut self.pairs);
        Ok(())
    }

    fn run(&mut self, _once: usize) -> Result<()> {
        (self.sort)(&mut self.pairs);
        Ok(())
    }

    fn result(&mut self, summary: Summary) -> Result<u64> {
        let half = |shift: u32| self.pairs.par_iter().map(move |pair| (pair >> shift) as u32);
        Ok(summary(cast_slice(&half(32).chain(half(0)).collect::<Vec<_>>())))
    }
}
