//! When each launch and copy ran.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use isokern::Entry;
use isokern::backend::{Backend, Marker};

use crate::event::Slot;
use crate::monitor::Timed;
use crate::{Result, Size};

/// What a stream does.
#[derive(Clone, Copy, Debug)]
pub enum Work {
    Kernel(Entry),
    /// Its direction, and its bytes.
    Copy(&'static str, usize),
}

impl Work {
    pub fn name(&self) -> String {
        match self {
            Self::Kernel(kernel) => kernel.name(),
            Self::Copy(direction, _) => direction.to_string(),
        }
    }

    pub fn bytes(&self) -> usize {
        if let Self::Copy(_, bytes) = self { *bytes } else { 0 }
    }
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kernel(kernel) => write!(f, "launch {}", kernel.name()),
            Self::Copy(direction, bytes) => write!(f, "{direction} {}", Size(*bytes)),
        }
    }
}

/// One moment on both a device's clock and the host's.
pub struct Clock(Arc<dyn Marker>, Instant);

impl Clock {
    pub fn start(backend: &dyn Backend) -> Result<Self> {
        let marker = backend.queue()?.record()?;
        marker.wait()?;
        Ok(Self(marker, Instant::now()))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Span {
    pub work: Work,
    pub step: &'static str,
    pub device: (&'static str, usize),
    pub slot: usize,
    pub stream: usize,
    /// From the runner's start.
    pub start: Duration,
    pub duration: Duration,
}

/// The launches and copies of some events, as timed on their devices. Its `Display` is a table of the mean times.
///
/// Work that overlaps shares the device, so with several streams the times add up to more than the whole.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub(super) spans: Vec<Span>,
    /// How many events or batches they belong to.
    runs: u32,
}

/// The sum of some spans.
#[derive(Default)]
struct Total {
    calls: usize,
    time: Duration,
    bytes: usize,
}

impl Profile {
    /// That of a slot's last event, which has finished.
    pub(crate) fn of(slot: &Slot, epoch: Instant) -> Result<Self> {
        let mut spans = Vec::new();
        for (side, Clock(origin, at)) in slot.sides().filter_map(|side| Some((side, side.clock.as_ref()?))) {
            let device = (side.device.info().backend, side.device.info().index);
            for Timed { work, step, stream, markers: [start, end] } in side.monitor.take_timed() {
                let duration = end.since(&*start)?;
                let start = *at - epoch + start.since(&**origin)?;
                spans.push(Span { work, step, device, slot: slot.number, stream, start, duration });
            }
        }
        spans.sort_by_key(|span| span.start);
        Ok(Self { runs: (!spans.is_empty()).into(), spans })
    }

    /// Adds another profile of the same runner.
    pub fn merge(&mut self, other: Profile) {
        self.runs += other.runs;
        self.spans.extend(other.spans);
    }

    /// The totals for each key, in the order in which the keys first come.
    fn totals<'a, K: PartialEq>(
        spans: impl Iterator<Item = &'a Span>,
        key: impl Fn(&Span) -> K,
    ) -> Vec<(K, Total)> {
        let mut totals: Vec<(K, Total)> = Vec::new();
        for span in spans {
            let key = key(span);
            let index = totals.iter().position(|(known, _)| *known == key).unwrap_or(totals.len());
            totals.extend((index == totals.len()).then(|| (key, Total::default())));
            let total = &mut totals[index].1;
            *total = Total {
                calls: total.calls + 1,
                time: total.time + span.duration,
                bytes: total.bytes + span.work.bytes(),
            };
        }
        totals
    }

    /// The name of each kernel that ran on a backend, with the time of all its launches.
    pub(crate) fn kernels(&self, backend: &str) -> impl Iterator<Item = (String, Duration)> + use<> {
        let counts = |span: &&Span| matches!(span.work, Work::Kernel(_)) && span.device.0 == backend;
        let totals = Self::totals(self.spans.iter().filter(counts), |span| span.work.name());
        totals.into_iter().map(|(name, total)| (name, total.time))
    }

    /// Each step with its mean time for an event or batch, transfers included.
    pub fn steps(&self) -> Vec<(&'static str, Duration)> {
        let totals = Self::totals(self.spans.iter(), |span| span.step);
        totals.into_iter().map(|(step, total)| (step, total.time / self.runs)).collect()
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = f64::from(self.runs);
        write!(f, "{:36}{:>8}{:>12}", "step, and its kernels and copies", "calls", "ms")?;
        for (step, time) in self.steps() {
            write!(f, "\n{step:44}{:12.3}", 1e3 * time.as_secs_f64())?;
            let own = self.spans.iter().filter(|span| span.step == step);
            for (name, Total { calls, time, bytes }) in Self::totals(own, |span| span.work.name()) {
                let seconds = time.as_secs_f64();
                write!(f, "\n  {name:34}{:8.0}{:12.3}", calls as f64 / runs, 1e3 * seconds / runs)?;
                if bytes > 0 && seconds > 0.0 {
                    write!(
                        f,
                        "{:>12} at {:.2} GB/s",
                        Size(bytes / self.runs as usize),
                        bytes as f64 / seconds / 1e9
                    )?;
                }
            }
        }
        Ok(())
    }
}
