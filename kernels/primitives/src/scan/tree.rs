//! How tiles learn the combination of all earlier tiles, within one launch.
//!
//! Tiles are the leaves of a tree with 32 children to a node. The last tile under a node publishes that
//! node's total, and a tile's prefix is made of the left siblings of its ancestors. A total never waits for
//! a prefix, so no chain of waits is longer than the tree is high.

use isokern::prelude::*;

use crate::Combine;

const CHILD_BITS: usize = 5;
const CHILDREN: usize = 1 << CHILD_BITS;
/// Enough for 2²⁵ tiles, which is more than 2³² of the largest elements and 2³⁶ of the smallest.
const LEVELS: usize = 5;
const READY: u64 = 1 << 32;

/// Each level gets half the room of the one below, which is plenty and easy to index.
pub(super) fn nodes_for(tiles: usize) -> usize {
    2 * tiles
}

#[device]
pub(super) struct Tree<'a, T: Data> {
    pub(super) ready: &'a [Atomic<u64>],
    pub(super) nodes: &'a [Scatter<T>],
    pub(super) tiles: usize,
}

/// For each level, the left siblings of the tile's ancestor, and their combination.
#[derive(Shared)]
pub(super) struct Siblings<T: Data> {
    totals: [[Cell<T>; CHILDREN]; LEVELS],
    combined: [Cell<T>; LEVELS],
}

#[device]
impl<T: Data> Tree<'_, T> {
    /// Publishes the highest node that ends with `tile`, the only one that is anyone's left sibling.
    /// Returns its level; `siblings` is then complete for the levels below.
    pub(super) fn publish<S, C: Combine<T>>(
        &self,
        t: Thread<S>,
        op: C,
        siblings: &Siblings<T>,
        tile: usize,
        mut total: T,
    ) -> usize {
        if tile + 1 == self.tiles {
            return 0;
        }
        let mut level = 0;
        while ancestor(tile, level) % CHILDREN == CHILDREN - 1 {
            self.gather(t, op, siblings, tile, level, level + 1);
            total = op.combine(siblings.combined[level].get(), total);
            level += 1;
        }
        if t.thread_index() == 0 {
            self.send(op, self.position(level, ancestor(tile, level)), total);
        }
        level
    }

    /// The combination of all tiles before `tile`, given the level that `publish` returned.
    pub(super) fn before<S, C: Combine<T>>(
        &self,
        t: Thread<S>,
        op: C,
        siblings: &Siblings<T>,
        tile: usize,
        level: usize,
    ) -> T {
        self.gather(t, op, siblings, tile, level, LEVELS);
        let mut prefix = op.identity();
        for combined in &siblings.combined {
            prefix = op.combine(combined.get(), prefix);
        }
        prefix
    }

    /// Waits for the left siblings on levels `from..to` and combines them, level by level.
    fn gather<S, C: Combine<T>>(
        &self,
        t: Thread<S>,
        op: C,
        siblings: &Siblings<T>,
        tile: usize,
        from: usize,
        to: usize,
    ) {
        for slot in t.block_stride((to - from) * CHILDREN) {
            let (level, child) = (from + slot / CHILDREN, slot % CHILDREN);
            let own = ancestor(tile, level);
            if child < own % CHILDREN {
                let node = self.position(level, own - own % CHILDREN + child);
                siblings.totals[level][child].set(self.receive(op, node));
            }
        }
        t.sync();
        for k in t.block_stride(to - from) {
            let level = from + k;
            let (totals, mut sum) = (&siblings.totals[level], op.identity());
            // A constant length unrolls, so that the loads overlap.
            for child in 0..CHILDREN - 1 {
                if child < ancestor(tile, level) % CHILDREN {
                    sum = op.combine(sum, totals[child].get());
                }
            }
            siblings.combined[level].set(sum);
        }
        t.sync();
    }

    /// A total that fits beside its flag needs no fence, and saves its readers a load.
    fn send<C: Combine<T>>(&self, op: C, node: usize, total: T) {
        if C::FITS_WORD {
            self.ready[node].set(READY | op.to_word(total) as u64);
        } else {
            self.nodes[node].set(total);
            self.ready[node].store_release(READY);
        }
    }

    fn receive<C: Combine<T>>(&self, op: C, node: usize) -> T {
        let mut seen = if C::FITS_WORD { self.ready[node].get() } else { 0 };
        while seen < READY {
            seen = self.ready[node].load_acquire();
        }
        if C::FITS_WORD { op.of_word(seen as u32) } else { self.nodes[node].get() }
    }

    fn position(&self, level: usize, index: usize) -> usize {
        2 * self.tiles - ((2 * self.tiles) >> level) + index
    }
}

/// The index, within its level, of the node above `tile`.
#[device]
fn ancestor(tile: usize, level: usize) -> usize {
    tile >> (level * CHILD_BITS)
}
