//! What a kernel's code asks for while one worker runs it.

use std::alloc::Layout;
use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::sync::Mutex;

use isokern_core::backend::native::{Executor, Group, Share};
use isokern_core::backend::{HostMemory, lock};

use crate::runs::Runs;

/// The offsets of `Segments`: their address and number, and the end that they must not pass.
type Offsets = [usize; 3];

/// The offsets that a launch has found to be in order, so that it looks through them only once.
#[derive(Default)]
pub struct CheckedOffsets(Mutex<Vec<Offsets>>);

pub struct Services<'a> {
    runs: &'a Runs,
    checked: &'a CheckedOffsets,
    /// The last that this worker has checked, for which it takes no lock.
    last_checked: Cell<Offsets>,
    scratch: RefCell<Vec<((Group, TypeId), HostMemory)>>,
}

impl<'a> Services<'a> {
    pub fn new(runs: &'a Runs, checked: &'a CheckedOffsets) -> Self {
        Self { runs, checked, last_checked: Cell::default(), scratch: RefCell::default() }
    }
}

// SAFETY: `Runs` gives all threads one length for what they own. Scratch is on the heap, and only freed with `self`.
// Offsets are only trusted once they have been looked through, and nothing writes them during the launch.
unsafe impl Executor for Services<'_> {
    fn run_len(&self, share: Share, len: usize) -> usize {
        self.runs.len(share, len)
    }

    fn scratch(&self, group: Group, ty: TypeId, layout: Layout) -> *mut u8 {
        let mut all = self.scratch.borrow_mut();
        let index = all.iter().position(|(key, _)| *key == (group, ty)).unwrap_or_else(|| {
            let memory = HostMemory::zeroed(layout.size() + layout.align());
            all.push(((group, ty), memory.unwrap_or_else(|error| panic!("{error}"))));
            all.len() - 1
        });
        all[index].1.start().map_addr(|address| address.next_multiple_of(layout.align()))
    }

    fn first_bad_segment(&self, offsets: &[u32], len: usize) -> Option<usize> {
        let key = [offsets.as_ptr().addr(), offsets.len(), len];
        if self.last_checked.get() == key {
            return None;
        }
        let mut checked = lock(&self.checked.0);
        if !checked.contains(&key) {
            let bad = offsets.windows(2).position(|pair| pair[0] > pair[1] || pair[1] as usize > len);
            if bad.is_some() {
                return bad;
            }
            checked.push(key);
        }
        self.last_checked.set(key);
        None
    }
}
