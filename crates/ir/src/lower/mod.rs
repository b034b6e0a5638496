//! From trees and facts to a typed program.
//!
//! Types flow forwards: a function is instantiated for the types of its arguments, and each expression's
//! type follows from its parts. rustc has already checked the code, and the facts supply what does not
//! follow, so generic code needs no extra bounds.

mod alternatives;
mod builder;
mod builtin;
mod call;
mod capture;
mod close;
mod compare;
mod constant;
mod control;
mod entry;
mod expr;
mod holes;
mod iterate;
mod mentions;
mod operator;
mod pattern;
mod place;
mod print;
mod promote;
mod tables;

use std::any::TypeId;
use std::collections::HashMap;
use std::rc::Rc;

use crate::source::{Callee, Fact, Kernel};
use crate::tree::Tree;
use crate::{Constant, Function, FunctionId, Identity, Location, Print, Program, Site, Type};

/// A kernel that rustc accepted but that cannot become IR.
#[derive(Clone, Debug)]
pub struct LowerError {
    /// What is wrong, and what to write instead.
    pub message: String,
    /// Where.
    pub location: Location,
}

/// Why an expression has no value.
enum Stop {
    /// Control never gets past it.
    Diverged,
    Error(LowerError),
}

type Flow<T> = Result<T, Stop>;

/// Turns divergence into `None`, where the code around an expression goes on without it.
fn survive<T>(flow: Flow<T>) -> Flow<Option<T>> {
    match flow {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Diverged) => Ok(None),
        Err(error) => Err(error),
    }
}

/// A function's description, decoded.
struct Definition {
    id: TypeId,
    file: &'static str,
    tree: Tree,
    facts: Vec<Fact>,
}

/// One function or closure for one set of argument types.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Instance {
    function: TypeId,
    closure: Option<usize>,
    arguments: Vec<Type>,
    /// Where a `#[track_caller]` function was called.
    caller: Option<Location>,
}

/// The state that all functions of one kernel share.
struct Lowering<'k> {
    kernel: &'k Kernel,
    definitions: HashMap<TypeId, Rc<Definition>>,
    /// The `next` of iterators, from code that knows more of them than their types' own tables do.
    iterators: HashMap<Identity, Callee>,
    holes: holes::Holes,
    tables: tables::Tables,
    output: Output,
}

#[derive(Default)]
struct Output {
    /// Each finished instance, and whether it can return.
    instances: HashMap<Instance, (FunctionId, bool)>,
    /// The functions and closures being lowered, outermost first.
    active: Vec<Instance>,
    functions: Vec<Function<Type>>,
    statics: Vec<(Type, Constant)>,
    sites: Vec<Site>,
    prints: Vec<Print>,
}

/// Lowers a kernel and everything that it calls.
pub fn lower(kernel: &Kernel) -> Result<Program, LowerError> {
    let mut lowering = Lowering {
        kernel,
        definitions: HashMap::new(),
        iterators: HashMap::new(),
        holes: Default::default(),
        tables: Default::default(),
        output: Output::default(),
    };
    let (parameters, shared) = loop {
        let interface = entry::lower_entry(&mut lowering)?;
        if !(lowering.holes.guessed_wrong() | lowering.tables.take_changed()) {
            break interface;
        }
        lowering.output = Output::default();
    };
    close::close(kernel, &lowering.holes, lowering.output, &parameters, &shared)
}

impl Lowering<'_> {
    fn definition(&mut self, callee: Callee) -> Result<Rc<Definition>, LowerError> {
        if let Some(known) = self.definitions.get(&callee.id) {
            return Ok(known.clone());
        }
        let source = (callee.describe)();
        let tree = Tree::from_bytes(source.tree).ok_or_else(|| LowerError {
            message: "isokern-macros and isokern-ir have different versions; update both".into(),
            location: Location { file: source.file, ..Location::default() },
        })?;
        for fact in &source.facts {
            let is_endless =
                |ty: &Type| matches!(ty, Type::Record(record) if record.identity == Identity::Endless);
            match fact {
                Fact::Iterator(ty, next) => _ = self.iterators.insert(Identity::Named(*ty), *next),
                Fact::Type(ty) | Fact::Constant(ty, _) if ty.contains(&is_endless) => {
                    return Err(LowerError {
                        message: format!(
                            "`{ty}` holds a type that refers to itself, which kernels cannot; use an index"
                        ),
                        location: Location { file: source.file, position: tree.function.body.at },
                    });
                }
                Fact::Shadowed(function) => {
                    return Err(LowerError {
                        message: format!(
                            "this calls `{function}`, which is not marked and shadows a marked item of its name; \
                             put `#[device]` on it, or write the path to the other"
                        ),
                        location: Location { file: source.file, position: tree.function.body.at },
                    });
                }
                _ => {}
            }
        }
        let definition = Rc::new(Definition { id: callee.id, file: source.file, tree, facts: source.facts });
        self.definitions.insert(callee.id, definition.clone());
        Ok(definition)
    }
}
