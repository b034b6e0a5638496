//! Whether a path's twin belongs to the function that Rust takes the path for.
//!
//! A twin is found among types, and its function among values. So an unmarked function can shadow a marked one and leave
//! its twin in view. No code can name a function's type, so only the names of the two types can be compared.

use std::any::type_name;
use std::marker::PhantomData;

use isokern_ir::source::Fact;

use super::{Slot, Twin};
use crate::library::functions;

/// A type's name without any generic arguments, and as the user wrote it.
fn bare(name: &str) -> String {
    let mut depth = 0;
    let is_outside = |c: &char| {
        depth += i32::from(*c == '<');
        let is_outside = depth == 0;
        depth -= i32::from(*c == '>');
        is_outside
    };
    name.trim_end_matches("::{{constructor}}")
        .replace("->", "")
        .replace("__cpu_", "")
        .chars()
        .filter(is_outside)
        .collect()
}

/// Whether the item `inner` is `outer`, its twin, or is defined inside one of those.
pub(super) fn is_within(inner: &str, outer: &str) -> bool {
    let inner = bare(inner);
    let rest = inner.strip_prefix(&bare(outer)).map(|rest| rest.trim_start_matches("__"));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

/// The fact for a function with this name, and a twin whose description has that one.
#[inline(never)]
pub(super) fn origin(function: &'static str, description: &str) -> Fact {
    // rustc has confirmed the standard functions.
    let stand_ins = type_name::<functions::max>().trim_end_matches("::functions::max");
    if is_within(description, function) || is_within(description, stand_ins) {
        Fact::Absent
    } else {
        Fact::Shadowed(function)
    }
}

/// A function of type `F`, for which a twin that names `D` was found.
pub struct Origin<F, D>(PhantomData<(F, D)>);

impl<F, D> Slot<Origin<F, D>> {
    /// Takes a call of each with the same arguments.
    pub fn compare<A, B, Takes: ?Sized>(
        self,
        _function: F,
        _result: A,
        _twin: Twin<B, D, Takes>,
    ) -> Results<A, B> {
        super::never()
    }

    pub fn origin(self) -> Fact {
        origin(type_name::<F>(), type_name::<D>())
    }
}

/// The results of a function and of its twin.
pub struct Results<A, B>(PhantomData<(A, B)>);

/// Gives the two one type where they can have one, which may decide the function's generic arguments. Two
/// `impl Trait`s cannot.
pub trait Unify: Sized {
    fn __unify(self) {}
}

impl<T> Unify for Results<T, T> {}
impl<A, B> Unify for &Results<A, B> {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_is_within_its_own_function_alone() {
        let description = "m::f::<impl m::f>::__device<fn(u8) -> u8>::{{closure}}";
        assert!(is_within(description, "m::f<fn(u8) -> u8>"));
        assert!(["n::f", "m::f2", "m::f::f", "f"].iter().all(|other| !is_within(description, other)));
    }
}
