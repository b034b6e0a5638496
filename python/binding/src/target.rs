//! The streams that calls go on, each with the memory that it keeps from call to call.

use std::any::Any;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use isokern::backend::{Process, lock};
use isokern::{Device, Result, Stream};
use pyo3::prelude::*;

use crate::array::{Owner, Place};
use crate::error::exception;
use crate::keeper::Keeper;
use crate::library::CallersStream;

/// Beyond this many streams of GPUs, the oldest idle one is forgotten.
const MOST_STREAMS: usize = 64;
/// A workspace keeps no more things than this.
const MOST_KEPT: usize = 4;

/// A stream, and a place for working memory that later calls on it can use again.
pub struct Workspace {
    kept: Vec<Box<dyn Any + Send>>,
    stream: Stream,
}

impl Workspace {
    /// The stream of this call.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// Something that an earlier call has kept.
    pub fn take<T: Any>(&mut self, suits: impl Fn(&T) -> bool) -> Option<T> {
        let index = self.kept.iter().position(|it| it.downcast_ref().is_some_and(&suits))?;
        self.kept.remove(index).downcast().ok().map(|it| *it)
    }

    /// Keeps something in place of the oldest. Freeing a buffer would wait for its work.
    pub fn keep(&mut self, memory: impl Any + Send) {
        if self.kept.len() == MOST_KEPT {
            self.kept.remove(0);
        }
        self.kept.push(Box::new(memory));
    }
}

pub struct Target {
    place: Place,
    handle: usize,
    device: Device,
    workspace: Mutex<Workspace>,
    keeper: Arc<Keeper>,
    process: Process,
    /// It keeps the handle valid, so it is dropped last.
    _callers: Option<Py<PyAny>>,
}

/// Only a thread that has the GIL locks these, so a forked child never finds one locked.
static DEVICES: Mutex<Vec<(Process, Place, Device)>> = Mutex::new(Vec::new());
static ON_GPUS: Mutex<Vec<Arc<Target>>> = Mutex::new(Vec::new());

thread_local! {
    /// Each of Python's threads has its own, so that their calls run at the same time.
    static ON_HOST: RefCell<Option<Arc<Target>>> = const { RefCell::new(None) };
}

fn device(py: Python, place: Place) -> Result<Device> {
    let process = Process::current();
    if let Some((.., device)) = lock(&DEVICES).iter().find(|known| (known.0, known.1) == (process, place)) {
        return Ok(device.clone());
    }
    let device = py.detach(|| Device::open(&place.to_string()))?;
    lock(&DEVICES).push((process, place, device.clone()));
    Ok(device)
}

impl Target {
    pub fn find(py: Python, place: Place, stream: Option<CallersStream>) -> PyResult<Arc<Self>> {
        let Some(stream) = stream else {
            if let Some(known) = ON_HOST.with_borrow(Clone::clone).filter(|it| it.process.check().is_ok()) {
                return Ok(known);
            }
            let target = Self::new(py, place, CallersStream { handle: 0, object: None })?;
            ON_HOST.set(Some(target.clone()));
            return Ok(target);
        };
        if let Some(known) = lock(&ON_GPUS).iter().find(|it| (it.place, it.handle) == (place, stream.handle))
        {
            return Ok(known.clone());
        }
        let target = Self::new(py, place, stream)?;
        let mut all = lock(&ON_GPUS);
        let idle = (all.len() >= MOST_STREAMS).then(|| all.iter().position(Self::is_idle)).flatten();
        let forgotten = idle.map(|index| all.remove(index));
        all.push(target.clone());
        drop(all);
        py.detach(|| drop(forgotten));
        Ok(target)
    }

    fn new(py: Python, place: Place, CallersStream { handle, object }: CallersStream) -> PyResult<Arc<Self>> {
        let device = device(py, place).map_err(exception)?;
        let open = || match place {
            Place::Host => device.stream(),
            // SAFETY: the libraries use the primary context. PyTorch's streams last, and the target holds any other.
            Place::Cuda(_) => unsafe { isokern_cuda::adopt_stream(&device, handle) },
        };
        let stream = py.detach(|| isokern_cuda::keeping_context(&device, open)).map_err(exception)?;
        let keeper = Keeper::new(stream.clone());
        let workspace = Mutex::new(Workspace { kept: Vec::new(), stream });
        Ok(Arc::new(Self {
            place,
            handle,
            device,
            workspace,
            keeper,
            process: Process::current(),
            _callers: object,
        }))
    }

    /// Whether no call uses it, and it has no work or failure left.
    fn is_idle(self: &Arc<Self>) -> bool {
        Arc::strong_count(self) == 1
            && Arc::strong_count(&self.keeper) == 1
            && lock(&self.workspace).stream.has_failed().is_ok_and(|has_failed| !has_failed)
    }

    /// All that this thread can reach in this process.
    pub fn all(_: Python) -> Vec<Arc<Self>> {
        let mut all = lock(&ON_GPUS).clone();
        all.extend(ON_HOST.with_borrow(Clone::clone));
        all.retain(|target| target.process.check().is_ok());
        all
    }

    /// Queues work, unless there is an earlier failure to report. This is called without the GIL.
    pub fn work(&self, waits: bool, work: impl FnOnce(&mut Workspace) -> Result<()>) -> Result<()> {
        let mut workspace = match self.workspace.try_lock() {
            Ok(workspace) => workspace,
            // In a forked child, the thread that holds it does not exist. Asking for the process takes a system call.
            Err(_) => self.process.check().map(|()| lock(&self.workspace))?,
        };
        isokern_cuda::keeping_context(&self.device, || {
            if workspace.stream.has_failed()? {
                workspace.stream.wait()?;
            }
            let queued = work(&mut workspace);
            if waits { workspace.stream.wait().and(queued) } else { queued }
        })
    }

    /// Holds arrays, each with its bytes, until the work so far is done.
    pub fn keep(&self, py: Python, arrays: impl Iterator<Item = (Range<usize>, Owner)>) {
        self.keeper.keep(py, arrays);
    }

    /// Waits for all its work, and until that work's arrays have been let go. This is called without the GIL.
    pub fn synchronize(&self, frees: bool) -> Result<()> {
        let free = |workspace: &mut Workspace| {
            workspace.kept.retain(|_| !frees);
            Ok(())
        };
        let result = self.work(true, free);
        self.keeper.wait();
        result
    }
}
