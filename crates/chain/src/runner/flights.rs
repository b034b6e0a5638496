//! The events that are under way, and what is done when one fails.

use std::borrow::Borrow;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use isokern::DeviceInfo;

use super::attempt::{Attempt, Outcome};
use super::{Common, Finished, Site};
use crate::{Chain, Error, Result};

/// An event that overflows more often than this has a count that grows with its room.
const MAX_RERUNS: usize = 32;
/// A device that fails twice at this many events in a row is not tried again, if the CPU may take over.
const MAX_DEFEATS: usize = 3;

type Landed<I, O> = (I, Result<Finished<O>>);

/// An event or a batch.
struct Flight<'a, I, O> {
    inputs: Vec<Rc<I>>,
    site: usize,
    /// None until it is started, and after it has been called off.
    attempt: Option<Attempt<'a, O>>,
    started: Instant,
    reruns: usize,
    recoveries: Vec<String>,
}

impl<I, O> Flight<'_, I, O> {
    fn new(inputs: Vec<Rc<I>>, site: usize) -> Self {
        Self { inputs, site, attempt: None, started: Instant::now(), reruns: 0, recoveries: Vec::new() }
    }

    fn note(&mut self, recovery: String) {
        tracing::warn!("{recovery}");
        self.recoveries.push(recovery);
    }
}

pub struct Flights<'a, C: Chain, S: Iterator> {
    chain: &'a C,
    sites: &'a mut [Site],
    common: &'a Arc<Common>,
    inputs: S,
    /// In the order of their inputs.
    flying: VecDeque<Flight<'a, S::Item, C::Output>>,
    landed: VecDeque<Landed<S::Item, C::Output>>,
}

impl<'a, C: Chain, I: Borrow<C::Input> + 'a, S: Iterator<Item = I>> Flights<'a, C, S> {
    pub fn new(chain: &'a C, sites: &'a mut [Site], common: &'a Arc<Common>, inputs: S) -> Self {
        Self { chain, sites, common, inputs, flying: VecDeque::new(), landed: VecDeque::new() }
    }

    fn may_fall_back(&self, site: usize) -> bool {
        self.common.plan.config.cpu_fallback.unwrap_or(self.sites[site].device.is_automatic())
    }

    fn is_given_up(&self, site: usize) -> bool {
        self.sites[site].defeats >= MAX_DEFEATS && self.may_fall_back(site)
    }

    /// The least busy device, if it has room for another flight. Devices that still work are preferred.
    fn free_site(&self) -> Option<usize> {
        let is_bad = |site: usize| self.sites[site].lost.is_some() || self.sites[site].defeats >= MAX_DEFEATS;
        let load = |site| self.flying.iter().filter(|flight| flight.site == site).count();
        let all_are_bad = (0..self.sites.len()).all(is_bad);
        let usable = (0..self.sites.len()).filter(|&site| all_are_bad || !is_bad(site));
        usable.filter(|&site| load(site) < self.sites[site].depth).min_by_key(|&site| load(site))
    }

    /// Fills every pipeline.
    fn take_off(&mut self) {
        let mut index = 0;
        while index < self.flying.len() || self.admit() {
            let site = self.flying[index].site;
            let running = self.flying.iter().filter(|it| it.site == site && it.attempt.is_some()).count();
            if self.flying[index].attempt.is_none()
                && running < self.sites[site].depth
                && !self.is_given_up(site)
            {
                let flight = &mut self.flying[index];
                flight.attempt = Some(Attempt::start(
                    self.chain,
                    &mut self.sites[site],
                    self.common,
                    flight.inputs.clone(),
                ));
            }
            index += 1;
        }
    }

    /// Adds a flight if there are more inputs and a device has room.
    fn admit(&mut self) -> bool {
        let Some(site) = self.free_site() else { return false };
        let inputs: Vec<_> = self.inputs.by_ref().take(self.common.plan.config.batch).map(Rc::new).collect();
        let is_more = !inputs.is_empty();
        self.flying.extend(is_more.then(|| Flight::new(inputs, site)));
        is_more
    }

    /// Calls off a device's other flights and frees all its memory. Says whether it had any other slot.
    fn evacuate(&mut self, site: usize) -> bool {
        let others = self.flying.iter_mut().filter(|flight| flight.site == site);
        let called_off = others.filter_map(|flight| flight.attempt.take()).count();
        self.sites[site].clear() | (called_off > 0)
    }

    /// Sees a flight to its end, with as many attempts as can help.
    fn land(&mut self, flight: &mut Flight<'a, I, C::Output>) -> (Outcome<C::Output>, DeviceInfo) {
        let (home, mut on_cpu) = (flight.site, self.is_given_up(flight.site));
        let (mut was_rebuilt, mut was_alone) = (false, false);
        if on_cpu {
            flight.attempt = None;
            flight.note(format!(
                "{} keeps failing; running the event on the CPU",
                self.sites[home].device.info().backend
            ));
        }
        loop {
            let site = match &mut self.sites[home] {
                site if !on_cpu => site,
                site => {
                    let info = site.device.info().clone();
                    match site.fallback(self.chain, self.common) {
                        Ok(cpu) => cpu,
                        Err(error) => return (Err(error), info),
                    }
                }
            };
            let attempt = flight
                .attempt
                .take()
                .unwrap_or_else(|| Attempt::start(self.chain, site, self.common, flight.inputs.clone()));
            let (outcome, device) = (attempt.finish(site), site.device.info().clone());
            let backend = device.backend;
            match &outcome {
                Err(overflow @ Error::Overflow { .. }) if flight.reruns < MAX_RERUNS => {
                    tracing::debug!("{overflow}; running the event again");
                    flight.reruns += 1;
                }
                // Memory that other events hold, or that earlier ones needed, does not count against this one.
                Err(Error::MemoryLimit { .. }) if !was_alone => {
                    was_alone = true;
                    self.common.scales.reset();
                    if self.evacuate(home) {
                        self.sites[home].depth = (self.sites[home].depth - 1).max(1);
                    }
                }
                Err(fault) if fault.is_fault() && !on_cpu => {
                    self.evacuate(home);
                    self.sites[home].is_damaged = true;
                    if !std::mem::replace(&mut was_rebuilt, true) {
                        flight.note(format!(
                            "{backend} failed: {fault}; rebuilding its state and running the event again"
                        ));
                        continue;
                    }
                    self.sites[home].defeats += 1;
                    on_cpu = self.may_fall_back(home);
                    if !on_cpu {
                        return (outcome, device);
                    }
                    flight.note(format!("{backend} failed again: {fault}; finishing the event on the CPU"));
                }
                _ => {
                    let site = &mut self.sites[home];
                    match &outcome {
                        Ok(_) if !on_cpu => site.defeats = 0,
                        Err(error) if error.is_final() && !on_cpu => site.lost = Some(error.clone()),
                        _ => {}
                    }
                    return (outcome, device);
                }
            }
        }
    }

    fn deliver(&mut self, flight: Flight<'a, I, C::Output>, outcome: Outcome<C::Output>, device: DeviceInfo) {
        let Flight { inputs, site, started, reruns, recoveries, .. } = flight;
        // Each event of a batch gets its own verdict, and may fit where the batch did not.
        if inputs.len() > 1
            && matches!(
                outcome,
                Err(Error::Refused(_) | Error::MemoryLimit { .. } | Error::Device(isokern::Error::Kernel(_)))
            )
        {
            self.evacuate(site);
            inputs.into_iter().rev().for_each(|input| self.flying.push_front(Flight::new(vec![input], site)));
            return;
        }
        let inputs =
            inputs.into_iter().map(|input| Rc::into_inner(input).expect("its attempts have been dropped"));
        match outcome {
            Err(error) => self.landed.extend(inputs.map(|input| (input, Err(error.clone())))),
            Ok((outputs, mut profile, mut dump)) => {
                let elapsed = started.elapsed();
                self.landed.extend(inputs.zip(outputs).map(|(input, output)| {
                    let (profile, dump) = (std::mem::take(&mut profile), std::mem::take(&mut dump));
                    let (device, recoveries) = (device.clone(), recoveries.clone());
                    (input, Ok(Finished { output, device, elapsed, reruns, recoveries, profile, dump }))
                }));
            }
        }
    }
}

impl<'a, C: Chain, I: Borrow<C::Input> + 'a, S: Iterator<Item = I>> Iterator for Flights<'a, C, S> {
    type Item = Landed<I, C::Output>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.landed.is_empty() {
            self.take_off();
            let mut flight = self.flying.pop_front()?;
            let (outcome, device) = self.land(&mut flight);
            self.deliver(flight, outcome, device);
        }
        self.landed.pop_front()
    }
}
