//! What a queue remembers of its launches, so that a repeated one takes no lock and asks the driver nothing.

use std::collections::hash_map::Entry::Occupied;
use std::sync::Arc;

use isokern_codegen::Specialisation;
use isokern_core::Result;
use isokern_core::backend::{Arguments, ByKernel, Job};
use isokern_ir::Program;

use super::modules::Module;
use super::{Device, Dimensions, Driver};

/// A shape of this many elements is worth code of its own, in which most checks and products of indices are gone.
const LARGE_SHAPE: usize = 1 << 20;

/// The sizes of a launch's shapes, if one of them is large.
fn large_shapes(arguments: &Arguments) -> impl Iterator<Item = &u8> {
    (arguments.largest_shape() >= LARGE_SHAPE).then(|| arguments.shape_bytes()).into_iter().flatten()
}

/// With more items than this for each thread, it matters little that only some have a last one.
const FEW_ITEMS: usize = 8;

/// The blocks of an automatic grid: those that run at once, or a thread for each owned item if there are only a few times
/// as many. A processor that is early then takes the next block. Blocks that work together may have much to set up.
fn automatic_blocks(resident: usize, threads: usize, arguments: &Arguments, program: &Program) -> usize {
    let needed = arguments.longest_owned().div_ceil(threads);
    let is_uneven = needed > resident && needed <= FEW_ITEMS * resident;
    if is_uneven && !program.can_tell_block() { needed } else { resident }
}

/// A kernel as it was last launched.
struct Last<D: Driver> {
    block: Option<[usize; 3]>,
    shared: Vec<usize>,
    shapes: Vec<u8>,
    module: Arc<Module<D>>,
    /// A block's threads and bytes of shared memory, and how many such blocks the device runs at once.
    filling: Option<([usize; 2], usize)>,
}

impl<D: Driver> Last<D> {
    #[cold]
    fn new(device: &Device<D>, job: &Job, block: Option<[usize; 3]>) -> Result<Self> {
        let shared: Vec<_> = job.arguments.shared_leaves().collect();
        let mut folded = if job.folds { job.arguments.constants().collect() } else { Vec::new() };
        let shapes: Vec<_> = large_shapes(job.arguments).copied().collect();
        if !shapes.is_empty() && device.modules.admits_shapes(job.kernel, &shapes) {
            folded.extend(job.arguments.shapes());
        }
        let wanted = Specialisation { block, shared: shared.clone(), folded, ..Default::default() };
        let module = device.modules.get(&device.driver, job.kernel, wanted)?;
        Ok(Self { block, shared, shapes, module, filling: None })
    }
}

pub struct Known<D: Driver>(ByKernel<Last<D>>);

impl<D: Driver> Known<D> {
    pub fn new() -> Self {
        Self(ByKernel::default())
    }

    /// The code and the size of a launch.
    #[inline]
    pub(super) fn resolve(&mut self, device: &Device<D>, job: &Job) -> Result<(&Arc<Module<D>>, Dimensions)> {
        let (driver, Job { kernel, shape, arguments, .. }) = (&device.driver, job);
        // Other shapes share one module, so that trying many sizes costs one more compile.
        let block = shape.block_is_usual.then_some(shape.block);
        let fits = |last: &Last<D>| {
            !job.folds
                && last.block == block
                && arguments.shared_leaves().eq(last.shared.iter().copied())
                && large_shapes(arguments).eq(&last.shapes)
        };
        let last = match self.0.entry(kernel.id()) {
            Occupied(last) if fits(last.get()) => last.into_mut(),
            other => other.insert_entry(Last::new(device, job, block)?).into_mut(),
        };
        let needs @ [threads, shared_bytes] = [shape.block.iter().product(), arguments.shared_bytes()];
        let automatic =
            |resident| [automatic_blocks(resident, threads, arguments, &last.module.program), 1, 1];
        let blocks = match (shape.blocks, last.filling) {
            (Some(blocks), _) => blocks,
            (None, Some((known, resident))) if known == needs => automatic(resident),
            (None, _) => {
                let resident = driver.resident_blocks(&last.module.function, threads, shared_bytes)?;
                automatic(last.filling.insert((needs, resident.max(1) * driver.info().processors)).1)
            }
        };
        // The host layer has checked that these fit.
        let narrow = |[x, y, z]: [usize; 3]| [x as u32, y as u32, z as u32];
        let (blocks, threads) = (narrow(blocks), narrow(shape.block));
        Ok((&last.module, Dimensions { blocks, threads, shared_bytes: shared_bytes as u32 }))
    }
}
