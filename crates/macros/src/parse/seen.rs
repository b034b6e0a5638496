//! The names of the marked functions and traits that this run of the compiler has met.
//!
//! They decide only how a name is looked up, never what it means. Through a `use`, one that is not marked gets advice.
//! But rustc refuses a `use` of a name that a macro has defined and a glob also imports. So a name that is known to be
//! marked is written directly.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use super::name_of;

/// The prelude's functions, which users may shadow with their own.
const PRELUDE: [&str; 4] = ["fence", "lanes", "prefetch", "shared"];

static SEEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

pub fn note(name: &syn::Ident) {
    SEEN.lock().unwrap_or_else(PoisonError::into_inner).insert(name_of(name));
}

pub fn is_marked(name: &syn::Ident) -> bool {
    let name = name_of(name);
    PRELUDE.contains(&name.as_str()) || SEEN.lock().unwrap_or_else(PoisonError::into_inner).contains(&name)
}
