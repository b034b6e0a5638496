//! The events that are under way, and what is done when one fails.

use std::borrow::Borrow;
use std::collections::VecDeque;
use std::iter::Peekable;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use isokern::DeviceInfo;

use super::attempt::{Attempt, Outcome};
use super::{Common, DeviceState, Finished};
use crate::{Chain, Error, Result};

/// An event that overflows more often than this has a count that grows with its room.
const MAX_RERUNS: usize = 32;
/// A device that fails twice at this many events in a row is not tried again, if the CPU may take over.
const MAX_FAILED_EVENTS: usize = 3;

/// An input with its result.
type Delivery<I, O> = (I, Result<Finished<O>>);

/// Events that run together; often just one.
struct Batch<'a, I, O> {
    inputs: Vec<Rc<I>>,
    /// The index of its device.
    device: usize,
    /// None until it is started, and after it has been cancelled.
    attempt: Option<Attempt<'a, O>>,
    started: Instant,
    reruns: usize,
    recoveries: Vec<String>,
    /// Whether it has moved to the CPU.
    has_fallen_back: bool,
    /// Whether its device has been opened again for it.
    has_rebuilt: bool,
    /// Whether it has had its device's memory to itself.
    has_run_alone: bool,
}

impl<I, O> Batch<'_, I, O> {
    fn new(inputs: Vec<Rc<I>>, device: usize) -> Self {
        Self {
            inputs,
            device,
            attempt: None,
            started: Instant::now(),
            reruns: 0,
            recoveries: Vec::new(),
            has_fallen_back: false,
            has_rebuilt: false,
            has_run_alone: false,
        }
    }

    fn note(&mut self, recovery: String) {
        tracing::warn!("{recovery}");
        self.recoveries.push(recovery);
    }
}

/// Gives each input with its result, in order.
pub struct Scheduler<'a, C: Chain, S: Iterator> {
    chain: &'a C,
    devices: &'a mut [DeviceState],
    common: &'a Arc<Common>,
    inputs: Peekable<S>,
    /// In the order of their inputs.
    unfinished: VecDeque<Batch<'a, S::Item, C::Output>>,
    results: VecDeque<Delivery<S::Item, C::Output>>,
}

impl<'a, C: Chain, I: Borrow<C::Input> + 'a, S: Iterator<Item = I>> Scheduler<'a, C, S> {
    pub fn new(chain: &'a C, devices: &'a mut [DeviceState], common: &'a Arc<Common>, inputs: S) -> Self {
        let inputs = inputs.peekable();
        Self { chain, devices, common, inputs, unfinished: VecDeque::new(), results: VecDeque::new() }
    }

    fn may_fall_back(&self, device: usize) -> bool {
        self.common.plan.config.cpu_fallback.unwrap_or(self.devices[device].device.is_automatic())
    }

    fn keeps_failing(&self, device: usize) -> bool {
        self.devices[device].failed_events >= MAX_FAILED_EVENTS
    }

    fn is_given_up(&self, device: usize) -> bool {
        self.keeps_failing(device) && self.may_fall_back(device)
    }

    fn batches_on(&self, device: usize) -> impl Iterator<Item = &Batch<'a, I, C::Output>> {
        self.unfinished.iter().filter(move |batch| batch.device == device)
    }

    /// The least busy device, if it has room for another batch. Devices that still work are preferred.
    fn free_device(&self) -> Option<usize> {
        let is_bad = |device: usize| self.devices[device].lost.is_some() || self.keeps_failing(device);
        let load = |device| self.batches_on(device).count();
        let all_are_bad = (0..self.devices.len()).all(is_bad);
        let usable = (0..self.devices.len()).filter(|&device| all_are_bad || !is_bad(device));
        usable.filter(|&device| load(device) < self.devices[device].depth).min_by_key(|&device| load(device))
    }

    /// Starts batches until every pipeline is full.
    fn fill_pipelines(&mut self) {
        let mut index = 0;
        while index < self.unfinished.len() || self.add_batch() {
            let device = self.unfinished[index].device;
            let running = self.batches_on(device).filter(|batch| batch.attempt.is_some()).count();
            let has_room = running < self.devices[device].depth && !self.is_given_up(device);
            let batch = &mut self.unfinished[index];
            if has_room && batch.attempt.is_none() {
                let state = &mut self.devices[device];
                batch.attempt = Some(Attempt::start(self.chain, state, self.common, batch.inputs.clone()));
            }
            index += 1;
        }
    }

    /// Adds a batch if there are more inputs and a device has room, and says whether it did.
    fn add_batch(&mut self) -> bool {
        let Some(device) = self.free_device() else { return false };
        let inputs = self.take_inputs();
        if inputs.is_empty() {
            return false;
        }
        self.unfinished.push_back(Batch::new(inputs, device));
        true
    }

    /// Those of the next batch.
    fn take_inputs(&mut self) -> Vec<Rc<I>> {
        let (chain, config) = (self.chain, &self.common.plan.config);
        let share = |input: &I| if config.weighs_events { chain.share_of_batch(input.borrow()) } else { 0.0 };
        let (mut inputs, mut filled) = (Vec::new(), 0.0);
        while inputs.len() < config.batch
            && filled < 1.0
            && let Some(input) =
                self.inputs.next_if(|input| inputs.is_empty() || filled + share(input) <= 1.0)
        {
            filled += share(&input);
            inputs.push(Rc::new(input));
        }
        inputs
    }

    /// Cancels a device's other batches and frees all its memory. Says whether it had any other slot.
    fn clear_device(&mut self, device: usize) -> bool {
        let others = self.unfinished.iter_mut().filter(|batch| batch.device == device);
        let cancelled = others.filter_map(|batch| batch.attempt.take()).count();
        let had_idle_slots = self.devices[device].clear();
        had_idle_slots || cancelled > 0
    }

    /// Sees a batch to its end, with as many attempts as can help.
    fn finish(&mut self, batch: &mut Batch<'a, I, C::Output>) -> (Outcome<C::Output>, DeviceInfo) {
        if self.is_given_up(batch.device) {
            batch.attempt = None;
            batch.has_fallen_back = true;
            let backend = self.devices[batch.device].device.info().backend;
            batch.note(format!("{backend} keeps failing; running the event on the CPU"));
        }
        loop {
            let mut state = &mut self.devices[batch.device];
            if batch.has_fallen_back {
                let info = state.device.info().clone();
                match state.fallback(self.chain, self.common) {
                    Ok(cpu) => state = cpu,
                    Err(error) => return (Err(error), info),
                }
            }
            let attempt = batch.attempt.take();
            let attempt = attempt
                .unwrap_or_else(|| Attempt::start(self.chain, state, self.common, batch.inputs.clone()));
            let outcome = attempt.finish(state);
            let info = state.device.info().clone();
            match &outcome {
                Err(error) if self.recover(batch, error) => continue,
                Ok(_) if !batch.has_fallen_back => self.devices[batch.device].failed_events = 0,
                _ => {}
            }
            return (outcome, info);
        }
    }

    /// Does what may help another attempt after an error, and says whether there is to be one.
    fn recover(&mut self, batch: &mut Batch<'a, I, C::Output>, error: &Error) -> bool {
        let device = batch.device;
        match error {
            Error::Overflow { .. } if batch.reruns < MAX_RERUNS => {
                tracing::debug!("{error}; running the event again");
                batch.reruns += 1;
                true
            }
            // Memory that other events hold, or that earlier ones needed, does not count against this one.
            Error::MemoryLimit { .. } if !batch.has_run_alone => {
                batch.has_run_alone = true;
                self.common.scales.reset();
                if self.clear_device(device) {
                    self.devices[device].depth = (self.devices[device].depth - 1).max(1);
                }
                true
            }
            _ if batch.has_fallen_back => false,
            _ if error.is_fault() => self.recover_from_fault(batch, error),
            _ => {
                if error.is_final() {
                    self.devices[device].lost = Some(error.clone());
                }
                false
            }
        }
    }

    /// Opens the device again after a batch's first fault, and moves the batch to the CPU after its second.
    fn recover_from_fault(&mut self, batch: &mut Batch<'a, I, C::Output>, fault: &Error) -> bool {
        self.clear_device(batch.device);
        let state = &mut self.devices[batch.device];
        state.is_damaged = true;
        let backend = state.device.info().backend;
        if !batch.has_rebuilt {
            batch.has_rebuilt = true;
            batch
                .note(format!("{backend} failed: {fault}; rebuilding its state and running the event again"));
            return true;
        }
        state.failed_events += 1;
        batch.has_fallen_back = self.may_fall_back(batch.device);
        if batch.has_fallen_back {
            batch.note(format!("{backend} failed again: {fault}; finishing the event on the CPU"));
        }
        batch.has_fallen_back
    }

    fn deliver(&mut self, batch: Batch<'a, I, C::Output>, outcome: Outcome<C::Output>, info: DeviceInfo) {
        let Batch { inputs, device, started, reruns, recoveries, .. } = batch;
        // Each event of a batch gets its own verdict, and may fit where the batch did not.
        let may_be_one_events_fault = matches!(
            outcome,
            Err(Error::Refused(_) | Error::MemoryLimit { .. } | Error::Device(isokern::Error::Kernel(_)))
        );
        if may_be_one_events_fault && inputs.len() > 1 {
            self.clear_device(device);
            for input in inputs.into_iter().rev() {
                self.unfinished.push_front(Batch::new(vec![input], device));
            }
            return;
        }
        let inputs =
            inputs.into_iter().map(|input| Rc::into_inner(input).expect("its attempts have been dropped"));
        let (outputs, mut profile, mut dump) = match outcome {
            Ok(parts) => parts,
            Err(error) => return self.results.extend(inputs.map(|input| (input, Err(error.clone())))),
        };
        let (elapsed, batch) = (started.elapsed(), outputs.len());
        for (input, output) in inputs.zip(outputs) {
            let finished = Finished {
                output,
                device: info.clone(),
                elapsed,
                batch,
                reruns,
                recoveries: recoveries.clone(),
                profile: std::mem::take(&mut profile),
                dump: std::mem::take(&mut dump),
            };
            self.results.push_back((input, Ok(finished)));
        }
    }
}

impl<'a, C: Chain, I: Borrow<C::Input> + 'a, S: Iterator<Item = I>> Iterator for Scheduler<'a, C, S> {
    type Item = Delivery<I, C::Output>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.results.is_empty() {
            self.fill_pipelines();
            let mut batch = self.unfinished.pop_front()?;
            let (outcome, info) = self.finish(&mut batch);
            self.deliver(batch, outcome, info);
        }
        self.results.pop_front()
    }
}
