//! The kernels that a device has loaded.

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use isokern_core::backend::lock;
use isokern_core::{Entry, Error, Result};
use isokern_ir::{Program, Site};
use once_cell::sync::OnceCell;

use super::Driver;
use crate::{Cache, Specialisation, emit, symbol};

pub struct Module<D: Driver> {
    pub function: D::Function,
    pub program: Arc<Program>,
    pub sites: Vec<Site>,
    /// Its place in [`Modules::numbered`], by which a failure names it.
    pub number: usize,
}

type Slot<D> = Arc<OnceCell<Arc<Module<D>>>>;

pub struct Modules<D: Driver> {
    cache: Cache,
    slots: Mutex<HashMap<(TypeId, Specialisation), Slot<D>>>,
    numbered: Mutex<Vec<Arc<Module<D>>>>,
}

impl<D: Driver> Modules<D> {
    pub fn new(cache: Cache) -> Self {
        Self { cache, slots: Mutex::default(), numbered: Mutex::default() }
    }

    /// A kernel, loaded on first use. Different kernels compile at the same time.
    pub fn get(&self, driver: &D, kernel: &Entry, specialisation: Specialisation) -> Result<Arc<Module<D>>> {
        let slot = lock(&self.slots).entry((kernel.id(), specialisation.clone())).or_default().clone();
        let load = || {
            let (program, compiler) = (kernel.program()?, driver.compiler());
            let emitted = emit(&program, compiler.dialect(), &specialisation);
            // A driver that refuses the code gets it compiled afresh, unless it now refuses everything.
            let load = |code: &[u8]| match driver.load(code, &symbol(&program)) {
                Err(error) if !matches!(error, Error::Spoiled(_)) => Err(error.to_string()),
                loaded => Ok(loaded),
            };
            let function = self
                .cache
                .load(compiler, &emitted.source, load)
                .map_err(|why| Error::compile(kernel.name(), why))??;
            let mut numbered = lock(&self.numbered);
            let module = Arc::new(Module { function, program, sites: emitted.sites, number: numbered.len() });
            numbered.push(module.clone());
            Ok(module)
        };
        slot.get_or_try_init(load).cloned()
    }

    pub fn numbered(&self, number: usize) -> Option<Arc<Module<D>>> {
        lock(&self.numbered).get(number).cloned()
    }
}
