//! What a stream works out once for each launch of one kernel over one grid.

use std::collections::hash_map::Entry::Occupied;

use super::Context;
use super::shared_memory::FixedShared;
use crate::backend::{ByKernel, Shape};
use crate::{Entry, Grid, Result};

pub(super) struct Plan {
    grid: Grid,
    pub shape: Shape,
    pub is_empty: bool,
    pub prints: bool,
    pub shared: FixedShared,
}

impl Plan {
    #[cold]
    fn new(context: &Context, kernel: &Entry, grid: Grid) -> Result<Self> {
        let shape = grid.resolve(kernel, context.info(), &context.tuning)?;
        let is_empty = shape.blocks.is_some_and(|blocks| blocks.contains(&0));
        let shared = FixedShared::of(kernel, &shape, &context.tuning)?;
        let prints = !is_empty && !kernel.program()?.prints.is_empty();
        Ok(Self { grid, shape, is_empty, shared, prints })
    }
}

/// The latest plan of each kernel.
#[derive(Default)]
pub(super) struct Plans(ByKernel<Plan>);

impl Plans {
    /// `context` is the stream's own.
    #[inline]
    pub fn get(&mut self, context: &Context, kernel: &Entry, grid: &Grid) -> Result<&Plan> {
        Ok(match self.0.entry(kernel.id()) {
            Occupied(last) if last.get().grid == *grid => last.into_mut(),
            other => other.insert_entry(Plan::new(context, kernel, *grid)?).into_mut(),
        })
    }
}
