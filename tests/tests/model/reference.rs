//! What a program may see, from running each call at once and following each element.

use std::collections::HashMap;

use crate::program::{BUFFERS, LEN, Part, STREAMS, Work};

#[derive(Clone, Debug)]
struct Element {
    /// Absent where a failure has left it unspecified.
    value: Option<u32>,
    /// The failures that it comes from, each with the time of the launch that failed or was skipped.
    taints: Vec<(u32, usize)>,
}

const ZERO: Element = Element { value: Some(0), taints: Vec::new() };

pub struct Reference {
    /// Whether no other thread uses the streams, which could make them skip launches or run them again.
    is_alone: bool,
    time: usize,
    buffers: [[Element; LEN]; BUFFERS + 1],
    /// The failure for which each stream skips launches.
    pub skipping: [Option<u32>; STREAMS],
    /// When each failure that has happened was last reported.
    reported: HashMap<u32, usize>,
    /// The buffers that each stream has used since the host last knew it to have finished.
    unfinished: [[bool; BUFFERS + 1]; STREAMS],
}

impl Reference {
    pub fn new(is_alone: bool) -> Self {
        Self {
            is_alone,
            time: 0,
            buffers: [const { [ZERO; LEN] }; BUFFERS + 1],
            skipping: [None; STREAMS],
            reported: HashMap::new(),
            unfinished: Default::default(),
        }
    }

    fn elements(&mut self, part: &Part) -> &mut [Element] {
        &mut self.buffers[part.buffer][part.range.clone()]
    }

    pub fn queue(&mut self, stream: usize, work: &Work) {
        self.time += 1;
        parts(work).for_each(|part| self.unfinished[stream][part.buffer] = true);
        match (work, self.skipping[stream]) {
            (Work::Upload(value, to), _) => self.elements(to).fill(Element { value: Some(*value), ..ZERO }),
            (Work::Copy { from, to }, _) => {
                let from = self.elements(from).to_vec();
                self.elements(to).clone_from_slice(&from);
            }
            (Work::Mix { to, .. } | Work::Count(to) | Work::Fail(_, to), Some(failure)) => {
                self.taint(to, failure)
            }
            (Work::Fail(failure, to), None) => {
                self.skipping[stream] = Some(*failure).filter(|_| self.is_alone);
                self.reported.entry(*failure).or_default();
                self.taint(to, *failure);
            }
            (Work::Count(counters), None) => {
                for counter in self.elements(counters) {
                    counter.value = counter.value.map(|count| count.wrapping_add(1));
                }
            }
            (Work::Mix { from, to }, None) => {
                let from = self.elements(from).to_vec();
                for (to, from) in self.elements(to).iter_mut().zip(from) {
                    to.value =
                        to.value.zip(from.value).map(|(to, from)| to.wrapping_mul(3).wrapping_add(from));
                    to.taints.extend(from.taints);
                    to.taints.sort();
                    to.taints.dedup();
                }
            }
        }
    }

    fn taint(&mut self, part: &Part, failure: u32) {
        let taint = (failure, self.time);
        for element in self.elements(part) {
            element.value = None;
            element.taints.push(taint);
        }
    }

    /// Whether a stream's use of a buffer may be refused for want of an event.
    pub fn may_conflict(&self, stream: usize, part: &Part) -> bool {
        (0..STREAMS).any(|other| other != stream && self.unfinished[other][part.buffer])
    }

    pub fn finish(&mut self, stream: usize) {
        self.unfinished[stream] = Default::default();
    }

    /// Whether a dropped stream has finished, as it has unless another thread holds it too.
    pub fn is_alone(&self) -> bool {
        self.is_alone
    }

    pub fn replace(&mut self, buffer: usize) {
        self.buffers[buffer] = [ZERO; LEN];
    }

    /// Notes the failures that a call has reported.
    pub fn report(&mut self, failures: &[u32]) {
        self.time += 1;
        if !self.is_alone {
            // Any launch so far may have been skipped, and a failing one for another failure.
            self.buffers.as_flattened_mut().fill(Element { value: None, ..ZERO });
            return;
        }
        for failure in failures {
            *self.reported.get_mut(failure).expect("only what has happened is reported") = self.time;
        }
    }

    /// Checks values that were returned as `Ok`.
    pub fn check(&self, part: &Part, values: &[u32]) {
        let elements = &self.buffers[part.buffer][part.range.clone()];
        assert_eq!(elements.len(), values.len());
        for (element, &value) in elements.iter().zip(values) {
            let is_reported = |(failure, time): &(u32, usize)| self.reported[failure] > *time;
            assert!(element.taints.iter().all(is_reported), "{part:?} is tainted: {element:?}");
            assert_eq!(element.value.unwrap_or(value), value, "{part:?} is wrong");
        }
    }
}

/// The parts that some work uses.
pub fn parts(work: &Work) -> impl Iterator<Item = &Part> {
    let (from, to) = match work {
        Work::Mix { from, to } | Work::Copy { from, to } => (Some(from), to),
        Work::Count(to) | Work::Fail(_, to) | Work::Upload(_, to) => (None, to),
    };
    from.into_iter().chain([to])
}
