//! An entry point as a value.

use std::any::TypeId;
use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex};

use isokern_ir::Program;
use isokern_ir::source::{self, Callee};

use super::{BlockSize, Kernel, Leeway, Param, Thread, Value};
use crate::backend::native::{self, Runner};
use crate::backend::{ByKernel, compiling, lock};
use crate::library::{callee, iteration, shares, walk};
use crate::{Error, Result};

/// One entry point of one kernel; [`entry!`](crate::entry) makes it.
#[derive(Clone, Copy)]
pub struct Entry {
    id: fn() -> TypeId,
    pub(crate) name: KernelName,
    block: BlockSize,
    fast_maths: bool,
    source: fn(String) -> source::Kernel,
    shared: std::alloc::Layout,
    pub(crate) native: Runner,
}

/// Names an entry point as an [`Entry`]: `entry!(Kernel)` or `entry!(Kernel[NUMBER])`.
#[macro_export]
macro_rules! entry {
    ($kernel:ty $([$number:expr])?) => {
        $crate::Entry::of::<$kernel, { $crate::__entry_number!($($number)?) }>()
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __entry_number {
    () => {
        $crate::__entry_number!(0)
    };
    // A kernel is compiled in the crate that names it, which `cargo rustc` can give flags of its own.
    ($number:expr) => {{
        $crate::__refuse_avx2!();
        $number
    }};
}

/// What [`Entry::name`] shows.
#[derive(Clone, Copy)]
pub(crate) struct KernelName {
    type_name: fn() -> &'static str,
    number: u32,
}

impl std::fmt::Display for KernelName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut name = String::new();
        for part in (self.type_name)().split("::") {
            name.truncate(name.trim_end_matches(|c: char| c.is_alphanumeric() || "_{}".contains(c)).len());
            name += part;
        }
        if self.number == 0 { f.write_str(&name) } else { write!(f, "{name}[{}]", self.number) }
    }
}

struct Numbered<K, const I: u32>(K);

impl Entry {
    /// Entry point `I` of `K`.
    pub const fn of<K: Kernel<I>, const I: u32>() -> Self {
        Self {
            id: TypeId::of::<Numbered<K, I>>,
            name: KernelName { type_name: std::any::type_name::<K>, number: I },
            block: K::BLOCK,
            fast_maths: K::FAST_MATHS,
            source: source_of::<K, I>,
            shared: std::alloc::Layout::new::<K::Shared>(),
            native: native::run::<K, I>,
        }
    }

    /// The kernel's type without module paths, and then the entry point's number unless it is 0.
    pub fn name(&self) -> String {
        self.name.to_string()
    }

    /// The block sizes that it declares.
    pub fn block_size(&self) -> BlockSize {
        self.block
    }

    /// The parts of its launches' shape that a device and its tuning may choose. It fails if the kernel is beyond the
    /// language.
    pub fn leeway(&self) -> Result<Leeway> {
        Ok(self.block.leeway(&*self.program()?))
    }

    /// Whether it declares [`Kernel::FAST_MATHS`].
    pub fn has_fast_maths(&self) -> bool {
        self.fast_maths
    }

    /// The size and alignment of its [`Kernel::Shared`].
    pub fn shared_layout(&self) -> std::alloc::Layout {
        self.shared
    }

    /// What tells it from all other entry points.
    #[inline]
    pub fn id(&self) -> TypeId {
        (self.id)()
    }

    /// Does now the part of its first launch that needs no device, so that another thread can open one meanwhile.
    /// It fails if the kernel is beyond the language, as that launch will.
    pub fn prepare(&self) -> Result<()> {
        // The program keeps the analysis behind these answers.
        let program = self.program()?;
        let _ = (self.block.leeway(&program), program.can_tell_pairing(), program.needs_sized_grid());
        Ok(())
    }

    /// Its IR, for a backend. That is lowered once in a process, and takes no lock after a thread's first call.
    pub fn program(&self) -> Result<Arc<Program>> {
        thread_local!(static SEEN: RefCell<ByKernel<Arc<Program>>> = RefCell::default());
        // A launch from the destructor of another thread-local may find this one gone.
        if let Ok(Some(program)) = SEEN.try_with(|seen| seen.borrow().get(&self.id()).cloned()) {
            return Ok(program);
        }
        let program = self.lowered()?;
        let _ = SEEN.try_with(|seen| seen.borrow_mut().insert(self.id(), program.clone()));
        Ok(program)
    }

    #[cold]
    fn lowered(&self) -> Result<Arc<Program>> {
        static LOWERED: Mutex<Option<ByKernel<Arc<Program>>>> = Mutex::new(None);
        if let Some(program) = lock(&LOWERED).get_or_insert_default().get(&self.id()) {
            return Ok(program.clone());
        }
        let program = compiling(|| isokern_ir::lower(&(self.source)(self.name())))?.map_err(|error| {
            Error::compile(self.name(), format!("{}\n  at {}", error.message, error.location))
        })?;
        if program.effects.adds_floats_atomically && !self.fast_maths {
            let why = "it adds to a `FastAtomic`, whose bits depend on the order of the threads; \
                declare `FAST_MATHS`, or use `Tallies`";
            return Err(Error::compile(self.name(), why.to_string()));
        }
        Ok(lock(&LOWERED).get_or_insert_default().entry(self.id()).or_insert(Arc::new(program)).clone())
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Entry {}

impl Hash for Entry {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl std::fmt::Debug for Entry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name())
    }
}

fn source_of<K: Kernel<I>, const I: u32>(name: String) -> source::Kernel {
    let [iterate_slice, iterate_array] = iterators();
    source::Kernel {
        name,
        body: K::__body(),
        context: Thread::<K::Shared>::__type(),
        block_form: K::__BLOCK_FORM,
        parameters: K::Args::__shape(),
        iterate_slice,
        iterate_array,
        iterations: iteration::declared(),
        roles: shares::roles(),
        maths: crate::maths::named::functions(),
    }
}

fn iterators() -> [Callee; 2] {
    [callee!(walk::iterate_slice), callee!(walk::iterate_array)]
}
