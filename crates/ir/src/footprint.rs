//! The memory that a thread needs for its own large values.

use crate::{Function, Local, Location, LowerError, Module, Place, Root, Statement, Value, walk};

/// The most bytes that a thread may hold in large variables at once. A GPU sets this much aside for every thread that
/// could be running, and neither NVIDIA's nor AMD's are sure to give more.
pub const MAX_LOCAL_BYTES: usize = 120 << 10;

/// Values up to this size mostly live in registers, and do not count.
const SMALL_BYTES: usize = 256;

/// What a call of a function needs for large values.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint {
    /// Its variables, or its largest temporary if that is more, with those of its most demanding callee.
    pub variables: usize,
    /// Every variable and temporary of every call, as if none shared memory with another, and a copy of each constant for each use.
    pub unoptimised: usize,
}

fn large(local: &Local) -> usize {
    Some(local.ty.size()).filter(|&bytes| bytes > SMALL_BYTES).unwrap_or(0)
}

impl Footprint {
    /// That of the last function, which must be within [`MAX_LOCAL_BYTES`].
    pub(crate) fn of(module: &Module) -> Result<Self, LowerError> {
        let functions = &module.functions;
        let mut all: Vec<Self> = Vec::new();
        for function in functions {
            let named = function.locals.iter().filter(|local| local.name.is_some());
            let named = named.map(large).fold(0, usize::saturating_add);
            let largest = function.locals.iter().map(large).max().unwrap_or(0);
            let mut unoptimised = function.locals.iter().map(large).fold(0, usize::saturating_add);
            let mut deepest = 0;
            walk(&function.body, &mut |located| {
                if let Statement::Set(_, Value::Read(place) | Value::Address(place)) = &located.statement
                    && let Place { root: Root::Static(table), .. } = place
                {
                    unoptimised = unoptimised.saturating_add(module.statics[*table].0.size());
                }
                if let Statement::Set(_, Value::Call(callee, _)) = located.statement {
                    deepest = all[callee].variables.max(deepest);
                    unoptimised = unoptimised.saturating_add(all[callee].unoptimised);
                }
            });
            let variables = named.max(largest).saturating_add(deepest);
            if variables > MAX_LOCAL_BYTES && named > 0 {
                return Err(refusal(function, variables));
            }
            all.push(Self { variables, unoptimised });
        }
        match functions.iter().zip(&all).find(|(_, needs)| needs.variables > MAX_LOCAL_BYTES) {
            Some((function, needs)) => Err(refusal(function, needs.variables)),
            None => Ok(all.pop().unwrap_or_default()),
        }
    }
}

/// The error, at the first use of the function's largest value.
fn refusal(function: &Function, bytes: usize) -> LowerError {
    let locals = function.locals.iter().enumerate();
    let largest = locals.max_by_key(|(_, local)| (large(local), local.name.is_some()));
    let mut location: Option<Location> = None;
    walk(&function.body, &mut |located| {
        if matches!((&located.statement, largest), (Statement::Set(set, _), Some((id, _))) if *set == id) {
            location.get_or_insert(located.location);
        }
    });
    let named = largest.and_then(|(_, local)| Some((local.name.as_ref()?, local.ty.size())));
    let culprit = named.map(|(name, size)| format!(", {size} of them for `{name}`")).unwrap_or_default();
    LowerError {
        message: format!(
            "a thread needs {bytes} bytes for its variables{culprit}, and the limit is {MAX_LOCAL_BYTES}; \
             keep large arrays in a buffer, and pass them by reference"
        ),
        location: location.unwrap_or(function.start()),
    }
}
