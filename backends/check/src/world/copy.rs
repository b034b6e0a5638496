//! Copies, and the checks on what reaches the host.

use std::ops::Range;

use isokern_core::backend::{Conflict, Endpoint};
use isokern_core::{Error, KernelFailure, Result};

use super::{World, clash};
use crate::memory::{Area, Kind};
use crate::run::recall;

impl World {
    /// Copies under every schedule. With `checks`, what reaches the host must be written and the same in all.
    ///
    /// # Safety
    ///
    /// As for `Queue::copy`.
    pub unsafe fn copy(&mut self, from: Endpoint, to: Endpoint, len: usize, checks: bool) -> Result<()> {
        let [source, target] = [from, to].map(|side| self.find(side.address).filter(|_| !side.on_host));
        let (host_from, host_to) = (
            std::ptr::with_exposed_provenance(from.address),
            std::ptr::with_exposed_provenance_mut(to.address),
        );
        match (source, target) {
            (Some((source, start)), Some((target, at))) => {
                for areas in &mut self.schedules {
                    let part = areas[&source].extract(start..start + len)?;
                    areas.get_mut(&target).into_iter().for_each(|area| area.receive(at, &part, 0..len));
                }
            }
            (None, Some((target, at))) => {
                let mut part = Area::new(len, true)?;
                // SAFETY: the caller's promise.
                unsafe { part.fill_from(host_from) };
                self.areas(target).for_each(|area| area.receive(at, &part, 0..len));
            }
            _ => {
                if let Some((source, start)) = source.filter(|_| checks) {
                    self.check_result(source, start..start + len)?;
                }
                // SAFETY: the caller's promise; the first schedule's memory is at the device's address.
                unsafe { std::ptr::copy_nonoverlapping::<u8>(host_from, host_to, len) };
            }
        }
        Ok(())
    }

    fn check_result(&self, address: usize, bytes: Range<usize>) -> Result<()> {
        for area in self.schedules.iter().map(|areas| &areas[&address]) {
            if let Some(byte) = area.first_unwritten(bytes.clone()) {
                let name = area.name(byte, 0);
                return Err(Error::Invalid(format!(
                    "reads uninitialised memory: nothing has written {name}"
                )));
            }
        }
        self.difference(address, bytes).map_or(Ok(()), |failure| Err(failure.into()))
    }

    /// The first scalar of a range that is not the same under all schedules, with who wrote it under each.
    pub(super) fn difference(&self, address: usize, bytes: Range<usize>) -> Option<KernelFailure> {
        let first = &self.schedules[0][&address];
        self.schedules[1..].iter().map(|areas| &areas[&address]).find_map(|other| {
            let (a, b) = (first.bytes(bytes.clone()), other.bytes(bytes.clone()));
            let element = first.element.as_ref().filter(|_| a != b)?;
            let differing = bytes.clone().zip(a.iter().zip(b)).filter(|(_, (a, b))| a != b);
            let (at, ty) = differing.filter_map(|(byte, _)| element.leaf_at(byte)).next()?;
            let mut sides = [first, other].map(|area| (area.shadow.last_write(at), area.scalar(at, ty)));
            sides.sort_by_key(|(write, _)| write.is_none());
            let ([(write, value), (other_write, other_value)], name) = (sides, first.name(at, 0));
            let mut failure = recall(&self.history, write?, |_, _| {
                format!("a result changes with the schedule: {name} of a buffer is {value} or {other_value}")
            });
            failure.other = other_write.map(|write| {
                Box::new(recall(&self.history, write, |kernel, verb| {
                    format!("where it is {other_value}, kernel {kernel} {verb} it last")
                }))
            });
            Some(failure)
        })
    }

    /// An access of the other stream to the memory of a conflict that a copy is part of.
    pub fn clash_with_copy(&self, conflict: &Conflict) -> Option<KernelFailure> {
        let (address, start) = self.find(conflict.addresses.start)?;
        let (area, kind) =
            (&self.schedules[0][&address], if conflict.writes { Kind::Write } else { Kind::Read });
        let (byte, access) =
            clash(&self.history, conflict, area, start..start + conflict.addresses.len(), kind)?;
        Some(recall(&self.history, access, |kernel, verb| {
            format!("kernel {kernel} {verb} {}", area.name(byte, 0))
        }))
    }
}
