//! The kernels that a device has loaded.

use std::any::TypeId;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use isokern_codegen::{Mode, Specialisation, emit, symbol};
use isokern_core::backend::{compiling, lock};
use isokern_core::{Entry, Error, Result};
use isokern_ir::{Program, Site};
use once_cell::sync::OnceCell;

use super::Driver;
use crate::Cache;
use crate::cache::store;

const SOURCE_VARIABLE: &str = "ISOKERN_SOURCE_DIR";

/// A kernel is compiled for no more sets of shapes than this. Any others share code that takes all sizes.
const MOST_SHAPES: usize = 4;

pub struct Module<D: Driver> {
    pub function: D::Function,
    pub program: Arc<Program>,
    pub sites: Vec<Site>,
    /// Its place in [`Modules::numbered`], by which a failure names it.
    pub number: usize,
}

type Slot<D> = Arc<OnceCell<Arc<Module<D>>>>;

pub struct Modules<D: Driver> {
    mode: Mode,
    cache: Cache,
    /// Where the user wants the source of each kernel.
    source_folder: Option<PathBuf>,
    slots: Mutex<HashMap<(TypeId, Specialisation), Slot<D>>>,
    numbered: Mutex<Vec<Arc<Module<D>>>>,
    /// The shapes that each kernel has been compiled for.
    shapes: Mutex<HashMap<TypeId, Vec<Vec<u8>>>>,
}

impl<D: Driver> Modules<D> {
    pub fn new(mode: Mode, cache: Cache) -> Self {
        let source_folder = std::env::var_os(SOURCE_VARIABLE).filter(|it| !it.is_empty()).map(PathBuf::from);
        Self {
            mode,
            cache,
            source_folder,
            slots: Mutex::default(),
            numbered: Mutex::default(),
            shapes: Mutex::default(),
        }
    }

    /// Whether a kernel gets code of its own for these shapes.
    pub fn admits_shapes(&self, kernel: &Entry, shapes: &[u8]) -> bool {
        let mut all = lock(&self.shapes);
        let admitted = all.entry(kernel.id()).or_default();
        let is_known = admitted.iter().any(|known| known == shapes);
        let has_room = admitted.len() < MOST_SHAPES;
        if !is_known && has_room {
            admitted.push(shapes.into());
        }
        is_known || has_room
    }

    /// A kernel, loaded on first use. Different kernels compile at the same time.
    pub fn get(&self, driver: &D, kernel: &Entry, specialisation: Specialisation) -> Result<Arc<Module<D>>> {
        let mode = Mode { fast_maths: self.mode.fast_maths || kernel.has_fast_maths(), ..self.mode };
        let (any_warp, registers) =
            (kernel.block_size().allows_any_warp(), kernel.block_size().register_limit());
        let specialisation = Specialisation { mode, any_warp, registers, ..specialisation };
        let slot = lock(&self.slots).entry((kernel.id(), specialisation.clone())).or_default().clone();
        let load = || {
            let program = kernel.program()?;
            let compiler = driver.compiler().in_mode(mode);
            let write = |wanted: &Specialisation| compiling(|| emit(&program, compiler.dialect(), wanted));
            if let Some(folder) = &self.source_folder {
                let source = write(&specialisation.clone().marked())?.source;
                save_source(folder, &program, driver.info().backend, &source)?;
            }
            let emitted = write(&specialisation)?;
            // A driver that refuses the code gets it compiled afresh, unless the code is not to blame.
            let load = |code: &[u8]| match driver.load(code, &symbol(&program)) {
                Err(Error::Device(why)) => Err(why),
                loaded => Ok(loaded),
            };
            let loaded = self.cache.load(&*compiler, &emitted.source, load);
            let function = loaded.map_err(|why| Error::compile(kernel.name(), why))??;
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

/// One kernel can have several sources, and several kernels one name, so the file's name ends in a hash.
fn save_source(folder: &Path, program: &Program, backend: &str, source: &str) -> Result<()> {
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(source) as u32;
    let name =
        format!("{:.200}-{hash:08x}.{}", symbol(program), if backend == "cuda" { "cu" } else { backend });
    store(folder, &name, source.as_bytes()).map_err(|error| {
        let why =
            format!("its source cannot be written to {} ({SOURCE_VARIABLE}): {error}", folder.display());
        Error::compile(&program.name, why)
    })
}
