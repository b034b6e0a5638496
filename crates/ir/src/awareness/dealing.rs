//! Follows the items that a thread draws from its shares, and notes what ties one item's work to another's.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Among;
use super::values::{Memory, Variable};

/// A statement of one call: the call's first variable, and the statement's address.
pub(super) type Site = (Variable, usize);

/// What tells shares apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ShareId {
    /// One of the whole grid, by the call that makes it.
    Grid(Site),
    /// Any within a block. Its items are ordinary values, since the grid has no say in them.
    InBlock,
}

/// The shares whose items a thread is working on: none, one, or several that are zipped.
pub(super) type Hand = Vec<Site>;

struct Share {
    among: Among,
    /// The loops around the call that makes it.
    loops: Vec<Site>,
    drawn_at: Option<Site>,
    /// What the thread holds while it works on one of these items.
    full_hand: Option<Hand>,
}

/// An access to memory that outlasts the thread.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Access {
    memory: Memory,
    /// The leading share of the hand.
    share: Option<Site>,
    writes: bool,
    is_positional: bool,
}

/// What one walk has found out.
#[derive(Default)]
pub(super) struct Dealing {
    shares: BTreeMap<Site, Share>,
    /// The loops that the walk is in, outermost first.
    pub loops: Vec<Site>,
    /// The loops in which an item is drawn.
    drawing_loops: BTreeSet<Site>,
    /// The loops around each variable's first value.
    births: HashMap<Variable, Vec<Site>>,
    accesses: BTreeSet<Access>,
    zips: bool,
    /// Whether the work on an item may depend on which others its thread has had.
    is_entangled: bool,
}

impl Dealing {
    pub fn make_share(&mut self, site: Site, among: Among, hand: &Hand) {
        self.is_entangled |= !hand.is_empty();
        let loops = self.loops.clone();
        self.shares.entry(site).or_insert(Share { among, loops, drawn_at: None, full_hand: None });
    }

    /// The hand after a draw that gives an item. After one that does not, it is empty.
    pub fn draw(&mut self, site: Site, from: &BTreeSet<ShareId>, hand: &Hand) -> Hand {
        self.drawing_loops.extend(&self.loops);
        let (Some(&ShareId::Grid(id)), 1) = (from.first(), from.len()) else { return self.give_up() };
        let Some(share) = self.shares.get_mut(&id) else { return self.give_up() };
        // Two places that draw from one share split it by the order of its items.
        if *share.drawn_at.get_or_insert(site) != site {
            return self.give_up();
        }
        let Some(&leader) = hand.first().filter(|&&leader| leader != id) else {
            self.work_with(hand);
            return vec![id];
        };
        // Zipped shares stay in step if they start together, and each is drawn once for each item of the leader.
        self.zips = true;
        if hand.contains(&id) || self.shares[&id].loops != self.shares[&leader].loops {
            return self.give_up();
        }
        [hand.as_slice(), &[id]].concat()
    }

    fn give_up(&mut self) -> Hand {
        self.is_entangled = true;
        Hand::new()
    }

    /// Notes that a hand is complete. All that have one leader must be alike.
    fn work_with(&mut self, hand: &Hand) {
        if let Some(leader) = hand.first().and_then(|leader| self.shares.get_mut(leader)) {
            self.is_entangled |= leader.full_hand.get_or_insert_with(|| hand.clone()) != hand;
        }
    }

    /// Notes a write to a variable. One that is older than the loop over the items takes something to the next.
    pub fn assign(&mut self, variable: Variable, holds_item: bool) {
        let birth = self.births.entry(variable).or_insert_with(|| self.loops.clone());
        let over_items = self.loops.iter().rev().find(|site| self.drawing_loops.contains(site));
        self.is_entangled |= holds_item && over_items.is_some_and(|site| !birth.contains(site));
    }

    pub fn access(&mut self, memory: Memory, writes: bool, is_positional: bool, hand: &Hand) {
        if writes {
            self.work_with(hand);
        }
        self.accesses.insert(Access { memory, share: hand.first().copied(), writes, is_positional });
    }

    /// Notes the end of the thread. With an item in hand, it has left the rest of a share undone.
    pub fn finish(&mut self, hand: &Hand) {
        self.is_entangled |= !hand.is_empty();
    }

    pub fn has_shares(&self) -> bool {
        !self.shares.is_empty()
    }

    pub fn has_several_shares(&self) -> bool {
        self.shares.len() > 1 || self.shares.values().any(|share| !share.loops.is_empty())
    }

    pub fn deals(&self, among: Among) -> bool {
        self.shares.values().any(|share| share.among == among)
    }

    /// Whether a thread or block takes anything from one item to the next, or past the last.
    ///
    /// Shared memory that only one loop over items touches takes nothing, since a first pass could not read it.
    pub fn carries(&self) -> bool {
        let mut in_shared = self.writes_for_items().filter(|write| write.memory == Memory::Shared);
        self.is_entangled
            || in_shared.any(|write| self.alongside(write).any(|other| other.share != write.share))
    }

    /// Whether the items of two shares meet, in a zip or in a buffer.
    pub fn links_shares(&self) -> bool {
        let is_linked = |write: &Access| {
            let is_made_again = write.share.is_some_and(|share| !self.shares[&share].loops.is_empty());
            is_made_again
                || self.alongside(write).any(|other| other.share.is_some() && other.share != write.share)
        };
        self.zips || self.writes_for_items().filter(|write| write.memory != Memory::Shared).any(is_linked)
    }

    /// Whether a buffer is written once for each thread, however many there are.
    pub fn writes_without_item(&self) -> bool {
        self.writes_for_threads().next().is_some()
    }

    /// Whether a buffer that no share reaches is written by position.
    pub fn fills_buffer_by_position(&self) -> bool {
        let mut positional = self.writes_for_threads().filter(|write| write.is_positional);
        positional.any(|write| self.alongside(write).all(|other| other.share.is_none()))
    }

    fn writes_for_items(&self) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(|access| access.writes && access.share.is_some())
    }

    fn writes_for_threads(&self) -> impl Iterator<Item = &Access> {
        let to_buffers =
            self.accesses.iter().filter(|access| access.writes && access.memory != Memory::Shared);
        to_buffers.filter(|access| access.share.is_none())
    }

    /// The accesses to the same memory.
    fn alongside(&self, access: &Access) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(|other| other.memory == access.memory)
    }
}
