//! Room for lists whose lengths are only known once they have been made.

use std::collections::HashMap;
use std::sync::Mutex;

use isokern::backend::lock;

use crate::size_class;

/// After an overflow there is this much more room than was needed.
const HEADROOM: f64 = 1.25;

/// How many elements a list has room for; [`Run::capacity`](crate::Run::capacity) gives it.
#[derive(Clone, Copy, Debug)]
pub struct Capacity {
    pub(super) name: &'static str,
    estimate: usize,
    room: usize,
}

impl Capacity {
    /// The number of elements, which is at least 1.
    pub fn get(self) -> usize {
        self.room
    }
}

/// The factor on the estimates of each name, which only overflows raise.
pub struct Scales {
    initial: f64,
    raised: Mutex<HashMap<&'static str, f64>>,
}

impl Scales {
    pub fn new(initial: f64) -> Self {
        Self { initial, raised: Mutex::default() }
    }

    pub fn capacity(&self, name: &'static str, estimate: usize) -> Capacity {
        let (scale, estimate) =
            (lock(&self.raised).get(name).copied().unwrap_or(self.initial), estimate.max(1));
        Capacity { name, estimate, room: size_class((scale * estimate as f64).ceil().max(1.0) as usize) }
    }

    pub fn raise(&self, capacity: Capacity, needed: usize) {
        let mut raised = lock(&self.raised);
        let scale = raised.entry(capacity.name).or_default();
        *scale = scale.max(HEADROOM * needed as f64 / capacity.estimate as f64);
    }

    /// Forgets what earlier events needed.
    pub fn reset(&self) {
        lock(&self.raised).clear();
    }
}
