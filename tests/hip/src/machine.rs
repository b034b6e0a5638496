//! The state of both devices: their handles, and the work that their streams have not run yet.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use crate::kernel::Kernel;
use crate::memory::Memory;
use crate::{DEVICES, Failure, Result, require};

thread_local! {
    pub static CURRENT_DEVICE: Cell<usize> = const { Cell::new(0) };
}

/// The handles of one kind. None is ever given out twice, or as two kinds.
pub struct Handles<T>(BTreeMap<usize, (usize, T)>);

impl<T> Handles<T> {
    pub fn insert(&mut self, value: T) -> usize {
        let handle = new_handle();
        self.0.insert(handle, (CURRENT_DEVICE.get(), value));
        handle
    }

    pub fn get(&mut self, handle: usize) -> Result<&mut T> {
        let (device, value) = self.0.get_mut(&handle).ok_or(Failure::InvalidHandle)?;
        require(*device == CURRENT_DEVICE.get(), Failure::InvalidDevice).map(|()| value)
    }

    pub fn remove(&mut self, handle: usize) -> Result {
        self.get(handle)?;
        self.0.remove(&handle);
        Ok(())
    }
}

fn new_handle() -> usize {
    use std::sync::atomic::{AtomicUsize, Ordering};
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Where an event was recorded, and when its stream got there.
pub struct Point {
    pub stream: usize,
    pub reached: OnceLock<Instant>,
}

pub type Action = Arc<dyn Fn() -> Result + Send + Sync>;

pub enum Work {
    Do(Action),
    Reach(Arc<Point>),
    Await(Arc<Point>),
}

pub struct Machine {
    pub memory: Memory,
    pub streams: Handles<VecDeque<Work>>,
    default_streams: [VecDeque<Work>; DEVICES.len()],
    pub events: Handles<Option<Arc<Point>>>,
    pub modules: Handles<Module>,
    pub functions: Handles<Arc<Kernel>>,
    /// The launches so far of each stream that is being captured.
    pub captures: BTreeMap<usize, Vec<Action>>,
    pub graphs: Handles<Vec<Action>>,
    pub ready_graphs: Handles<Vec<Action>>,
    /// How many graphs have been launched.
    pub replays: usize,
    /// How many calls have failed. The backend cannot report a failure to free something.
    pub failures: usize,
}

pub struct Module {
    pub kernel: Arc<Kernel>,
    pub function: usize,
}

/// Makes a call, and gives its `hipError_t`. Calls take turns, so only one kernel runs at a time.
pub fn call(name: &str, body: impl FnOnce(&mut Machine) -> Result) -> u32 {
    static MACHINE: Mutex<Machine> = Mutex::new(Machine {
        memory: Memory::new(),
        streams: Handles(BTreeMap::new()),
        default_streams: [const { VecDeque::new() }; DEVICES.len()],
        events: Handles(BTreeMap::new()),
        modules: Handles(BTreeMap::new()),
        functions: Handles(BTreeMap::new()),
        captures: BTreeMap::new(),
        graphs: Handles(BTreeMap::new()),
        ready_graphs: Handles(BTreeMap::new()),
        replays: 0,
        failures: 0,
    });
    let mut machine = MACHINE.lock().expect("a panic in an exported function ends the process");
    let Err(failure) = body(&mut machine) else { return 0 };
    if failure != Failure::OutOfMemory {
        eprintln!("the stand-in for ROCm refused {name}: {failure:?}");
        machine.failures += 1;
    }
    failure as u32
}

impl Machine {
    /// A stream's work; the null stream is the current device's default.
    pub fn queue(&mut self, stream: usize) -> Result<&mut VecDeque<Work>> {
        require(!self.captures.contains_key(&stream), Failure::Capturing)?;
        if stream == 0 {
            Ok(&mut self.default_streams[CURRENT_DEVICE.get()])
        } else {
            self.streams.get(stream)
        }
    }

    /// Where an event was recorded, which it must have been.
    pub fn point(&mut self, event: usize) -> Result<Arc<Point>> {
        self.events.get(event)?.clone().ok_or(Failure::InvalidHandle)
    }

    /// Runs the first of a stream's work, and says whether there was any.
    fn step(&mut self, stream: usize) -> Result<bool> {
        // Work from before a capture goes on meanwhile.
        let queue = if stream == 0 { self.queue(stream)? } else { self.streams.get(stream)? };
        match queue.pop_front() {
            Some(Work::Do(work)) => work()?,
            Some(Work::Reach(point)) => _ = point.reached.set(Instant::now()),
            Some(Work::Await(point)) => self.reach(&point)?,
            None => return Ok(false),
        }
        Ok(true)
    }

    pub fn reach(&mut self, point: &Point) -> Result {
        while point.reached.get().is_none() && self.step(point.stream)? {}
        Ok(())
    }

    pub fn finish(&mut self, stream: usize) -> Result {
        while self.step(stream)? {}
        Ok(())
    }

    /// As ROCm does before it frees memory.
    pub fn finish_device(&mut self) -> Result {
        let own = self.streams.0.iter().filter(|(_, (device, _))| *device == CURRENT_DEVICE.get());
        let streams: Vec<_> = own.map(|(&stream, _)| stream).chain([0]).collect();
        streams.into_iter().try_for_each(|stream| self.finish(stream))
    }

    /// The allocations, streams, events, modules and graphs that have not been freed.
    pub fn live_handles(&self) -> usize {
        self.memory.count()
            + self.streams.0.len()
            + self.events.0.len()
            + self.modules.0.len()
            + self.graphs.0.len()
            + self.ready_graphs.0.len()
    }
}
