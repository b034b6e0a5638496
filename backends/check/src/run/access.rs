//! A thread's accesses to buffers and shared memory, each checked.

use isokern_ir::{Intrinsic, Scalar};

use super::block::SharedMemory;
use super::thread::Thread;
use super::{Argument, Machine, Step, View, recall};
use crate::arithmetic;
use crate::code::{FIRST_PARAMETER, FIRST_SHARED, Slot, region_and_offset};
use crate::memory::{Access, Area, Kind};
use crate::shape::Shape;

/// What a pointer points into, and the offset there.
fn locate<'a>(machine: &'a mut Machine, shared: &'a mut SharedMemory, pointer: u64) -> (&'a mut Area, usize) {
    let (region, offset) = region_and_offset(pointer);
    let found = match region.checked_sub(FIRST_PARAMETER).map(|index| (index, &machine.task.arguments[index]))
    {
        None => Some((&mut shared.fixed[region - FIRST_SHARED], offset)),
        Some((_, Argument::View(view))) => {
            machine.areas.get_mut(&view.area).map(|area| (area, view.start + offset))
        }
        Some((index, _)) => shared.by_parameter[index].as_mut().map(|area| (area, offset)),
    };
    found.expect("a launch keeps its memory alive")
}

fn view_of(machine: &Machine, pointer: u64) -> Option<View> {
    let index = region_and_offset(pointer).0.checked_sub(FIRST_PARAMETER)?;
    if let Argument::View(view) = machine.task.arguments[index] { Some(view) } else { None }
}

impl Thread {
    pub(super) fn load(
        &mut self,
        machine: &mut Machine,
        shared: &mut SharedMemory,
        pointer: u64,
        shape: &Shape,
        to: Slot,
    ) -> Step<()> {
        for run in &shape.runs {
            self.check(machine, shared, pointer + run.start as u64, run.len(), Kind::Read, true)?;
        }
        let (area, at) = locate(machine, shared, pointer);
        self.bytes_mut(to, shape.size).copy_from_slice(area.bytes(at..at + shape.size));
        Ok(())
    }

    pub(super) fn store(
        &mut self,
        machine: &mut Machine,
        shared: &mut SharedMemory,
        pointer: u64,
        shape: &Shape,
        from: Slot,
    ) -> Step<()> {
        for run in &shape.runs {
            let pointer = pointer + run.start as u64;
            self.check(machine, shared, pointer, run.len(), Kind::Write, false)?;
            let (area, at) = locate(machine, shared, pointer);
            area.write(at, self.bytes(from + run.start as Slot, run.len()));
        }
        Ok(())
    }

    /// Gives the old value, unless it is only a store.
    pub(super) fn atomic(
        &mut self,
        machine: &mut Machine,
        shared: &mut SharedMemory,
        pointer: u64,
        (op, ty): (Intrinsic, Scalar),
        args: [u64; 2],
    ) -> Step<Option<u64>> {
        let reads = !matches!(op, Intrinsic::AtomicStore | Intrinsic::AtomicStoreRelease);
        let only_reads = matches!(op, Intrinsic::AtomicLoad | Intrinsic::AtomicLoadAcquire);
        if only_reads {
            self.check_written(machine, shared, pointer, ty.size())?;
        } else {
            self.check(machine, shared, pointer, ty.size(), Kind::Atomic, reads)?;
        }
        let published = match op {
            Intrinsic::AtomicStoreRelease => self.observer.publish(machine.now),
            _ => self.observer.fenced.clone(),
        };
        machine.now += 1;
        let (area, at) = locate(machine, shared, pointer);
        let old = area.scalar(at, ty).bits;
        match (area.released.get(&at), op) {
            (Some(released), Intrinsic::AtomicLoadAcquire) => self.observer.known.join(released),
            (Some(released), _) if reads => self.observer.seen.join(released),
            // A plain store ends the sequence of releases, which an update carries on.
            (Some(_), _) => drop(area.released.remove(&at)),
            (None, _) => {}
        }
        if let Some(new) = arithmetic::atomic(op, ty, old, args) {
            area.write(at, &new.to_le_bytes()[..ty.size()]);
            if !published.is_empty() {
                area.released.entry(at).or_default().join(&published);
            }
        }
        Ok(reads.then_some(old))
    }

    pub(super) fn fence(&mut self, machine: &mut Machine) {
        self.observer.known.join(&std::mem::take(&mut self.observer.seen));
        self.observer.fenced = self.observer.publish(machine.now);
        machine.now += 1;
    }

    /// Notes an access, unless it is a fault.
    fn check(
        &self,
        machine: &mut Machine,
        shared: &mut SharedMemory,
        pointer: u64,
        size: usize,
        kind: Kind,
        reads: bool,
    ) -> Step<()> {
        let (history, view) = (machine.task.history, view_of(machine, pointer));
        let launch = history.len() as u32 - 1;
        let access = Access { kind, launch, thread: self.observer.thread, at: self.at, tick: machine.now };
        let keeps_all_reads = machine.code.acquires && view.is_none_or(|view| view.is_writable);
        let conflict = machine.task.conflict.filter(|_| view.is_some());
        let (area, at) = locate(machine, shared, pointer);
        let clash =
            conflict.and_then(|conflict| crate::world::clash(history, conflict, area, at..at + size, kind));
        let raced =
            clash.or_else(|| area.shadow.note(at..at + size, access, &self.observer, keeps_all_reads).err());
        let Some((byte, earlier)) = raced else {
            return if reads { self.check_written(machine, shared, pointer, size) } else { Ok(()) };
        };
        let (verb, name) = (if kind == Kind::Read { "reads" } else { "writes" }, name(area, view, byte));
        let mut failure = self.blame(machine, format!("data race: this thread {verb} {name}"));
        failure.other =
            Some(Box::new(recall(history, earlier, |kernel, verb| match earlier.launch == launch {
                true => format!("another thread {verb} it, and nothing orders the two"),
                false => format!("kernel {kernel} {verb} it on another stream"),
            })));
        Err(failure)
    }

    fn check_written(
        &self,
        machine: &mut Machine,
        shared: &mut SharedMemory,
        pointer: u64,
        size: usize,
    ) -> Step<()> {
        let view = view_of(machine, pointer);
        let (area, at) = locate(machine, shared, pointer);
        let Some(byte) = area.first_unwritten(at..at + size) else { return Ok(()) };
        let message = format!("uninitialised memory: nothing has written {}", name(area, view, byte));
        Err(self.blame(machine, message))
    }
}

fn name(area: &Area, view: Option<View>, byte: usize) -> String {
    match view {
        Some(view) => format!("{} of its buffer {}", area.name(byte, view.start), view.number),
        None => format!("byte {} of shared memory", byte),
    }
}
