//! One thread, and the loop that runs its operations.

use isokern_core::KernelFailure;

use super::block::SharedMemory;
use super::{Machine, Step};
use crate::arithmetic;
use crate::code::{Code, Counter, Life, Op, PRIVATE, Slot, TABLES, next_stamp, region_and_offset};
use crate::memory::Observer;
use isokern_ir::WORD;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Ready,
    /// At a meeting.
    Waiting,
    Ended,
}

pub struct Thread {
    memory: Vec<u8>,
    /// The operation that it is at.
    pub at: Counter,
    pub state: State,
    pub observer: Observer,
    /// The end of the outermost loop that it has repeated since the step limit came near.
    outermost_loop: Counter,
    /// How many phases it has begun, if the kernel prints.
    phase: u64,
}

#[inline(always)]
fn get(memory: &[u8], slot: Slot) -> u64 {
    u64::from_le_bytes(memory[slot as usize..][..WORD].try_into().expect("a word has this size"))
}

#[inline(always)]
fn set(memory: &mut [u8], slot: Slot, bits: u64) {
    memory[slot as usize..][..WORD].copy_from_slice(&bits.to_le_bytes());
}

/// A copy whose common sizes cost no call.
#[inline(always)]
fn copy(memory: &mut [u8], to: usize, from: usize, size: usize) {
    match size {
        1 => memory[to] = memory[from],
        4 => memory.copy_within(from..from + 4, to),
        8 => memory.copy_within(from..from + 8, to),
        16 => memory.copy_within(from..from + 16, to),
        _ => memory.copy_within(from..from + size, to),
    }
}

/// Where a pointer leads in a thread's own memory; `None` if it leads elsewhere, or to a local that is gone.
#[inline(always)]
fn private(code: &Code, memory: &[u8], pointer: u64) -> Option<usize> {
    if let (PRIVATE, offset) = region_and_offset(pointer) {
        return Some(offset);
    }
    let slot = pointer as Slot;
    (get(memory, code.life_of(pointer)?.current) == pointer - u64::from(slot)).then_some(slot as usize)
}

impl Thread {
    pub fn new(code: &Code) -> Self {
        // The last word lets any scalar be read as a word.
        let mut memory = vec![0; code.constants_at + WORD * (code.constants.len() + 1)];
        for (index, &bits) in code.constants.iter().enumerate() {
            set(&mut memory, (code.constants_at + WORD * index) as Slot, bits);
        }
        Self {
            memory,
            at: 0,
            state: State::Ended,
            observer: Observer::default(),
            outermost_loop: 0,
            phase: 0,
        }
    }

    pub fn start(&mut self, observer: Observer) {
        (self.at, self.state, self.observer, self.outermost_loop) = (0, State::Ready, observer, 0);
        self.phase = 0;
    }

    pub fn get(&self, slot: Slot) -> u64 {
        get(&self.memory, slot)
    }

    pub fn set(&mut self, slot: Slot, bits: u64) {
        set(&mut self.memory, slot, bits);
    }

    pub fn set_xyz(&mut self, first: Slot, xyz: [usize; 3]) {
        (first..).step_by(WORD).zip(xyz).for_each(|(slot, value)| self.set(slot, value as u64));
    }

    pub fn bytes(&self, slot: Slot, size: usize) -> &[u8] {
        &self.memory[slot as usize..][..size]
    }

    pub fn bytes_mut(&mut self, slot: Slot, size: usize) -> &mut [u8] {
        &mut self.memory[slot as usize..][..size]
    }

    /// A finding about this thread, where it is.
    pub(super) fn blame(&self, machine: &Machine, message: impl Into<String>) -> Box<KernelFailure> {
        Box::new(machine.launched.blame(self.observer.thread, self.at, message.into()))
    }

    fn dangling(&self, machine: &Machine, verb: &str, life: &Life) -> Box<KernelFailure> {
        let function = &machine.code.program.functions[life.function];
        let what = match &function.locals[life.local].name {
            Some(name) => format!("`{name}`, a local"),
            None => "a temporary".into(),
        };
        let pointer = format!("a pointer to {what} of `{}`, which has returned", function.name);
        self.blame(machine, format!("dangling reference: this thread {verb} through {pointer}"))
    }

    pub(super) fn take_turn(&mut self, machine: &mut Machine, shared: &mut SharedMemory) -> Step<()> {
        let (code, mut passes, sprints) =
            (machine.code, machine.schedule.passes(), machine.schedule.sprints());
        loop {
            let mut goes_on = true;
            match self.compute(code) {
                Op::Load { pointer, .. } if let Some(life) = code.life_of(self.get(pointer)) => {
                    return Err(self.dangling(machine, "reads", life));
                }
                Op::Store { pointer, .. } if let Some(life) = code.life_of(self.get(pointer)) => {
                    return Err(self.dangling(machine, "writes", life));
                }
                Op::Load { to, pointer, offset, shape } => {
                    self.load(
                        machine,
                        shared,
                        self.get(pointer) + u64::from(offset),
                        &code.shapes[shape as usize],
                        to,
                    )?;
                }
                Op::Store { from, pointer, offset, shape } => {
                    let pointer = self.get(pointer) + u64::from(offset);
                    self.store(machine, shared, pointer, &code.shapes[shape as usize], from)?;
                }
                Op::Atomic { op, ty, to, pointer, args } => {
                    let args = args.map(|arg| self.get(arg));
                    let old = self.atomic(machine, shared, self.get(pointer), (op, ty), args)?;
                    old.into_iter().for_each(|old| self.set(to, old));
                    goes_on = sprints;
                }
                Op::Print(number) => self.print(machine, number),
                Op::Phase => self.phase += 1,
                Op::Fence => self.fence(machine),
                Op::Again(start) => {
                    self.count_step(machine)?;
                    (self.at, passes) = (start, passes - 1);
                    if passes == 0 {
                        return Ok(());
                    }
                    continue;
                }
                Op::Meet(_) => {
                    self.state = State::Waiting;
                    return Ok(());
                }
                Op::Fail(number) => {
                    let (site, slots) = &code.failures[number as usize];
                    let values: Vec<_> = slots.iter().map(|&slot| self.get(slot)).collect();
                    return Err(self.blame(machine, code.program.sites[*site].message(&values)));
                }
                _ => {
                    (self.state, machine.steps) = (State::Ended, 0);
                    return Ok(());
                }
            }
            self.at += 1;
            if !goes_on {
                return Ok(());
            }
        }
    }

    fn print(&self, machine: &Machine, number: u32) {
        let Some(transcript) = machine.task.transcript else { return };
        let ((print, slots), thread) =
            (&machine.code.prints[number as usize], u64::from(self.observer.thread));
        let (print, block) =
            (&machine.code.program.prints[*print], thread / machine.launched.block_size() as u64);
        let text = || print.text(&slots.iter().map(|&slot| self.get(slot)).collect::<Vec<_>>());
        transcript.add([block, self.phase, thread], print.to_stderr, text);
    }

    /// Runs the operations that concern only this thread, and gives the first that is not one.
    fn compute(&mut self, code: &Code) -> Op {
        let (memory, mut at) = (&mut self.memory[..], self.at as usize);
        loop {
            let op = &code.ops[at];
            at += 1;
            match *op {
                Op::Move { to, from } => set(memory, to, get(memory, from)),
                Op::Copy { to, from, size } => copy(memory, to as usize, from as usize, size as usize),
                Op::Repeat { to, from, size, count } => {
                    (0..count).for_each(|item| {
                        copy(memory, (to + item * size) as usize, from as usize, size as usize)
                    });
                }
                Op::Unary { op, ty, to, a } => set(memory, to, arithmetic::unary(op, ty, get(memory, a))),
                Op::Binary { op, ty, to, a, b } => {
                    set(memory, to, arithmetic::binary(op, ty, get(memory, a), get(memory, b)));
                }
                Op::Cast { from, ty, to, a } => set(memory, to, arithmetic::cast(from, ty, get(memory, a))),
                Op::Function { op, ty, to, args } => {
                    set(memory, to, arithmetic::function(op, ty, args.map(|arg| get(memory, arg))));
                }
                Op::Offset { to, base, index, stride } => {
                    set(
                        memory,
                        to,
                        get(memory, base).wrapping_add(get(memory, index).wrapping_mul(stride.into())),
                    );
                }
                Op::Jump(target) => at = target as usize,
                Op::JumpIf { condition, is, target } if (memory[condition as usize] != 0) == is => {
                    at = target as usize
                }
                Op::JumpIf { .. } => {}
                Op::Expire(stamp) => set(memory, stamp, next_stamp(get(memory, stamp))),
                Op::Load { to, pointer, offset, shape }
                    if let Some(start) = private(code, memory, get(memory, pointer)) =>
                {
                    copy(memory, to as usize, start + offset as usize, code.shapes[shape as usize].size);
                }
                Op::Load { to, pointer, offset, shape }
                    if let (TABLES, start) = region_and_offset(get(memory, pointer)) =>
                {
                    let size = code.shapes[shape as usize].size;
                    memory[to as usize..][..size]
                        .copy_from_slice(&code.tables[start + offset as usize..][..size]);
                }
                Op::Store { from, pointer, offset, shape }
                    if let Some(start) = private(code, memory, get(memory, pointer)) =>
                {
                    copy(memory, start + offset as usize, from as usize, code.shapes[shape as usize].size);
                }
                op => {
                    self.at = at as Counter - 1;
                    return op;
                }
            }
        }
    }

    fn count_step(&mut self, machine: &mut Machine) -> Step<()> {
        let limit = machine.task.step_limit;
        machine.steps += 1;
        // An outer loop ends after those inside it, and a thread that is stuck has left all earlier ones.
        self.outermost_loop = if machine.steps > limit / 2 { self.outermost_loop.max(self.at) } else { 0 };
        if machine.steps <= limit {
            return Ok(());
        }
        self.at = self.outermost_loop;
        let message = format!(
            "this loop does not end: no thread has finished in {limit} passes of loops (if it is only slow, raise \
             the limit with check:steps=N)"
        );
        Err(self.blame(machine, message))
    }
}
