//! The uses of one allocation that may not have run yet, and the parts of it that failures have tainted.
//!
//! A stream's own uses are always in order, so they are kept apart from those of others and never searched for it.

use std::ops::Range;
use std::sync::Arc;

use rangemap::{RangeMap, RangeSet};

use super::access::{Access, Mode, Origin, overlap};
use super::failure::{self, MOST_TAINTS, Taint, Taints};
use super::point::Past;
use super::timeline::Timeline;

/// An operation that uses some bytes.
#[derive(Clone)]
pub(super) struct Use {
    pub number: u64,
    pub origin: Origin,
    /// Empty for a read, which leaves nothing that could be tainted.
    past: Past,
}

impl PartialEq for Use {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Eq for Use {}

/// The uses that one stream makes in one mode. Whatever must follow one must also follow a later one of the same
/// bytes, so only the last use of each byte is kept.
pub(super) struct StreamUses {
    pub timeline: Arc<Timeline>,
    pub mode: Mode,
    /// Most streams use the same range again and again, which then costs no search.
    latest: (Range<usize>, Use),
    earlier: RangeMap<usize, Use>,
}

impl StreamUses {
    /// The number of the last one.
    #[inline]
    pub fn last(&self) -> u64 {
        self.latest.1.number
    }

    #[inline]
    pub fn has_finished(&self) -> bool {
        self.last() <= self.timeline.finished()
    }

    /// Whether they all come before the next operation of a stream with this past.
    #[inline]
    pub fn precede(&self, timeline: &Arc<Timeline>, past: &Past) -> bool {
        Arc::ptr_eq(&self.timeline, timeline) || self.last() <= past.follows(&self.timeline)
    }

    /// One of these bytes that comes after an operation, with all the bytes that it uses.
    pub fn after(&self, number: u64, bytes: &Range<usize>) -> Option<(&Range<usize>, &Use)> {
        let latest = Some((&self.latest.0, &self.latest.1)).filter(|(used, _)| overlap(used, bytes));
        latest.into_iter().chain(self.earlier.overlapping(bytes)).find(|(_, used)| used.number > number)
    }

    /// Marks what they write where the failures noted so far taint it.
    fn mark(&self, tainted: &mut Tainted) {
        if self.mode == Mode::Read {
            return;
        }
        for (bytes, used) in self.earlier.iter().chain([(&self.latest.0, &self.latest.1)]) {
            let taints = used.past.taints().chain(self.timeline.failures.at(used.number));
            taints.filter(Taint::is_outstanding).for_each(|taint| tainted.add(&taint, bytes));
        }
    }
}

/// The bytes that each failure has tainted.
#[derive(Default)]
struct Tainted(Vec<(Taint, RangeSet<usize>)>);

impl Tainted {
    #[cold]
    fn add(&mut self, taint: &Taint, bytes: &Range<usize>) {
        match self.0.iter_mut().position(|(known, _)| known.absorb(taint)) {
            Some(index) => self.0[index].1.insert(bytes.clone()),
            None => self.0.push((taint.clone(), RangeSet::from_iter([bytes.clone()]))),
        }
        if self.0.len() > MOST_TAINTS {
            let (taints, mut sets): (Vec<_>, Vec<_>) = self.0.drain(..).unzip();
            // The first has the bytes of any earlier merge, which may be many.
            let mut all = sets.swap_remove(0);
            all.extend(sets.into_iter().flatten());
            self.0.push((Taint::merged(&taints), all));
        }
    }
}

#[derive(Default)]
pub(super) struct Uses {
    pending: Vec<StreamUses>,
    tainted: Tainted,
    /// How many failures had been noted when all pending uses were last marked.
    marked_at: u64,
}

impl Uses {
    #[inline]
    pub fn pending(&self) -> &[StreamUses] {
        &self.pending
    }

    /// Forgets the uses that have finished, and brings the taints up to date.
    #[inline]
    pub fn refresh(&mut self) {
        if self.pending.iter().any(StreamUses::has_finished)
            || self.marked_at != failure::noted()
            || self.is_tainted()
        {
            self.update();
        }
    }

    #[inline(never)]
    fn update(&mut self) {
        let Self { pending, tainted, marked_at } = self;
        pending.extract_if(.., |uses| uses.has_finished()).for_each(|finished| finished.mark(tainted));
        let noted = failure::noted();
        if std::mem::replace(marked_at, noted) != noted {
            pending.iter().for_each(|uses| uses.mark(tainted));
        }
        tainted.0.retain(|(taint, _)| taint.is_outstanding());
    }

    #[inline]
    pub fn is_tainted(&self) -> bool {
        !self.tainted.0.is_empty()
    }

    /// The taints of some bytes, as of the last [`refresh`](Self::refresh).
    #[inline]
    pub fn taints(&self, bytes: &Range<usize>) -> impl Iterator<Item = Taint> {
        let touched =
            self.tainted.0.iter().filter(|(_, tainted)| !bytes.is_empty() && tainted.overlaps(bytes));
        touched.map(|(taint, _)| taint.clone())
    }

    /// Notes that the contents of some bytes no longer matter.
    pub fn clean(&mut self, bytes: &Range<usize>) {
        if !bytes.is_empty() {
            self.tainted.0.iter_mut().for_each(|(_, tainted)| tainted.remove(bytes.clone()));
            self.tainted.0.retain(|(_, tainted)| !tainted.is_empty());
        }
    }

    /// Notes an access of the numbered operation, whose results have these taints.
    #[inline]
    pub fn add(&mut self, access: &Access, by: &Operation, taints: &Taints) {
        let Access { bytes, mode, .. } = access;
        if bytes.is_empty() {
            return;
        }
        let mut past = Past::default();
        if *mode != Mode::Read {
            past = by.past.clone();
            taints.iter().for_each(|taint| self.tainted.add(taint, bytes));
        }
        let is_own = |uses: &&mut StreamUses| uses.mode == *mode && Arc::ptr_eq(&uses.timeline, by.timeline);
        let Some(own) = self.pending.iter_mut().find(is_own) else {
            let latest = (bytes.clone(), Use { number: by.number, origin: *by.origin, past });
            let timeline = by.timeline.clone();
            return self.pending.push(StreamUses { timeline, mode: *mode, latest, earlier: RangeMap::new() });
        };
        let (latest_bytes, latest) = &mut own.latest;
        if latest_bytes != bytes {
            own.earlier.insert(std::mem::replace(latest_bytes, bytes.clone()), latest.clone());
        }
        latest.number = by.number;
        latest.origin = *by.origin;
        latest.past = past;
    }
}

/// An operation that is about to be queued.
pub(super) struct Operation<'a> {
    pub timeline: &'a Arc<Timeline>,
    pub number: u64,
    pub past: &'a Past,
    pub origin: &'a Origin,
}
