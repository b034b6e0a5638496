//! Connected components by concurrent union-find.
//!
//! A vertex's parent is never above it and only ever falls, so whatever the order of the joins, the root of
//! each tree ends as the least vertex of its component.

use isokern::Result;
use isokern::prelude::*;

use crate::Primitives;
use crate::call::{limited, require_countable};

/// An edge with this at either end is skipped, so that a table of edges may have gaps.
pub const NO_VERTEX: u32 = u32::MAX;

impl Primitives<'_> {
    /// Sets `labels[v]` to the least vertex that `edges` connect to `v`, which may be `v` itself.
    ///
    /// [`first`](Self::first) counts edges. An edge to a vertex beyond `labels`, other than [`NO_VERTEX`],
    /// is an error at the next wait.
    pub fn connected_components<'v>(
        self,
        edges: impl Into<View<'v, [u32; 2]>>,
        labels: impl Into<ViewMut<'v, u32>>,
    ) -> Result<()> {
        let (edges, mut labels) = (edges.into(), labels.into());
        require_countable("the view of labels", labels.len())?;
        let limit = self.call.limit(&mut self.scratch.absent)?;
        let (stream, grid) = (self.call.stream, self.call.auto_grid());
        launch!(stream, Components[SEPARATE], grid, (labels.view_mut()))?;
        launch!(stream, Components[JOIN], grid, (edges, limit, labels.view_mut()))?;
        launch!(stream, Components[FLATTEN], grid, (labels)).map(drop)
    }
}

pub(crate) struct Components;
pub(crate) const SEPARATE: u32 = 0;
pub(crate) const JOIN: u32 = 1;
pub(crate) const FLATTEN: u32 = 2;

#[kernel]
impl Kernel<SEPARATE> for Components {
    fn thread(t: Thread, parents: Out<u32>) {
        for (vertex, parent) in t.own(parents) {
            *parent = vertex as u32;
        }
    }
}

#[kernel]
impl Kernel<JOIN> for Components {
    fn thread(t: Thread, edges: &[[u32; 2]], limit: &[u32], parents: &[Atomic<u32>]) {
        for i in t.stride(limited(edges.len(), limit)) {
            let [a, b] = edges[i];
            if a != NO_VERTEX && b != NO_VERTEX {
                assert!((a.max(b) as usize) < parents.len(), "an edge names a vertex that has no label");
                join(parents, a, b);
            }
        }
    }
}

#[kernel]
impl Kernel<FLATTEN> for Components {
    fn thread(t: Thread, parents: &[Atomic<u32>]) {
        for vertex in t.stride(parents.len()) {
            let parent = parents[vertex].get();
            let root = find_root(parents, parent);
            if root != parent {
                parents[vertex].min(root);
            }
        }
    }
}

#[device]
fn join(parents: &[Atomic<u32>], mut a: u32, mut b: u32) {
    loop {
        let (root_a, root_b) = (find_root(parents, a), find_root(parents, b));
        let (lower, higher) = (root_a.min(root_b), root_a.max(root_b));
        if lower == higher {
            return;
        }
        match parents[higher as usize].compare_exchange(higher, lower) {
            Ok(_) => return,
            Err(adopter) => (a, b) = (lower, adopter),
        }
    }
}

/// Halves the path on the way up.
#[device]
fn find_root(parents: &[Atomic<u32>], mut vertex: u32) -> u32 {
    loop {
        let parent = parents[vertex as usize].get();
        let grandparent = parents[parent as usize].get();
        if grandparent == parent {
            return parent;
        }
        parents[vertex as usize].min(grandparent);
        vertex = grandparent;
    }
}
