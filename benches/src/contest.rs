//! Timing several ways to do one piece of work, in turns, and comparing what they give.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use bytemuck::Pod;
use isokern::Device;

use crate::data::{STEPS_OF_SIZE, digest, rough_size};
use crate::results::{Row, Target};

/// What a result is boiled down to for the comparison.
pub type Summary = fn(&[u8]) -> u64;

/// One side of a comparison.
pub trait Contender {
    /// Gets ready for a run. This is not timed.
    fn reset(&mut self) -> Result<()> {
        Ok(())
    }

    /// Does the work this many times.
    fn run(&mut self, times: usize) -> Result<()>;

    /// The summary of the result.
    fn result(&mut self, summary: Summary) -> Result<u64>;
}

/// A rival. The fastest of its forms counts, and with none it is reported as skipped.
pub struct Peer<'a> {
    pub name: &'static str,
    pub target: Target,
    pub forms: Vec<Box<dyn Contender + 'a>>,
}

impl<'a> Peer<'a> {
    pub fn new(name: &'static str, target: Target, form: impl Contender + 'a) -> Self {
        Self { name, target, forms: vec![Box::new(form)] }
    }
}

pub struct Contest {
    pub work: String,
    pub device: String,
    /// What one run amounts to, in thousands of millions, and the unit of that per second.
    pub amount: Option<(f64, &'static str)>,
    pub rounds: usize,
    /// The runs in one timing.
    pub times: usize,
    /// Untimed runs before each timing. With fewer, a large cache still holds what the side before it read, which favours
    /// a peer whose forms share their inputs.
    pub lead_in: usize,
    pub summary: Summary,
    /// How far the sides' summaries may be apart.
    pub slack: u64,
}

impl Contest {
    /// A GPU gets enough launches in each timing that the wait at its end does not count.
    pub fn new(device: &Device, work: &str) -> Self {
        let (rounds, times, lead_in) = if device.info().is_gpu { (9, 20, 0) } else { (15, 1, 4) };
        let device = crate::results::short_name(device.info());
        Self { work: work.into(), device, amount: None, rounds, times, lead_in, summary: digest, slack: 0 }
    }

    pub fn amount(self, amount: f64, unit: &'static str) -> Self {
        Self { amount: Some((amount / 1e9, unit)), ..self }
    }

    /// For sides whose bits differ. Their results of type `T` need only agree to this share.
    pub fn roughly<T: Pod + Into<f64>>(self, share: f64) -> Self {
        Self { summary: rough_size::<T>, slack: (share * STEPS_OF_SIZE) as u64, ..self }
    }

    /// A row for each peer.
    pub fn run(&self, mut ours: impl Contender, mut peers: Vec<Peer>) -> Result<Vec<Row>> {
        let mut sides: Vec<(&str, &mut dyn Contender)> = vec![("isokern", &mut ours)];
        for Peer { name, forms, .. } in &mut peers {
            sides.extend(forms.iter_mut().map(|form| (*name, &mut **form as &mut dyn Contender)));
        }
        let mut seconds = self.median_seconds(&mut sides)?.into_iter();
        let expected = sides[0].1.result(self.summary)?;
        for (name, side) in &mut sides[1..] {
            let is_same = side.result(self.summary)?.abs_diff(expected) <= self.slack;
            ensure!(is_same, "{} on {}: the results of isokern and {name} differ", self.work, self.device);
        }
        let ours = seconds.next();
        let row = |peer: &Peer| {
            let best = seconds.by_ref().take(peer.forms.len()).reduce(f64::min);
            Row {
                rate: self.amount.zip(ours).map(|((amount, unit), ours)| (amount / ours, unit.into())),
                ..Row::new(&self.work, &self.device, ours, peer.target).beside(peer.name, best)
            }
        };
        Ok(peers.iter().map(row).collect())
    }

    /// The first round only warms up.
    fn median_seconds(&self, sides: &mut [(&str, &mut dyn Contender)]) -> Result<Vec<f64>> {
        let mut samples = vec![Vec::new(); sides.len()];
        for _ in 0..=self.rounds {
            for ((name, side), samples) in sides.iter_mut().zip(&mut samples) {
                let ready = (0..self.lead_in).try_for_each(|_| side.run(1)).and_then(|()| side.reset());
                let timed = ready.and_then(|()| seconds(|| side.run(self.times)));
                samples.push(timed.with_context(|| format!("{} by {name}", self.work))? / self.times as f64);
            }
        }
        Ok(samples.iter_mut().map(|samples| median(&mut samples[1..])).collect())
    }
}

pub fn seconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64())
}

pub fn median(samples: &mut [f64]) -> f64 {
    *samples.select_nth_unstable_by(samples.len() / 2, f64::total_cmp).1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sides::Host;

    fn race(peers_value: u32) -> Result<Vec<Row>> {
        let filling = |value| Host::new(3, move |output: &mut [u32]| output.fill(value));
        let absent = Peer { name: "absent", target: Target::Share(1.0), forms: Vec::new() };
        let peers = vec![absent, Peer::new("present", Target::None, filling(peers_value))];
        Contest::new(&Device::open("cpu")?, "filling").run(filling(7), peers)
    }

    #[test]
    fn a_wrong_result_is_an_error() {
        let error = race(8).unwrap_err().to_string();
        assert!(error.contains("the results of isokern and present differ"), "{error}");
    }

    #[test]
    fn a_missing_peer_has_no_time() {
        let timed: Vec<_> = race(7).unwrap().iter().map(|row| row.peer_seconds.is_some()).collect();
        assert_eq!(timed, [false, true]);
    }
}
