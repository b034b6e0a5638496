//! Whether marked functions are inlined into their kernels on the CPU.
//!
//! Only inlined code gets the instructions that the launch chose, and vectors. Without the optimiser it would only make
//! stack frames huge.

use std::sync::LazyLock;

use proc_macro2::TokenStream;
use quote::quote;

/// No `cfg` tells this, but a macro runs in the compiler's process, and so has its arguments.
static IS_OPTIMISED: LazyLock<bool> =
    LazyLock::new(|| is_optimised(std::env::args_os().filter_map(|argument| argument.into_string().ok())));

fn is_optimised(arguments: impl Iterator<Item = String>) -> bool {
    let level = |argument: String| Some(argument.trim_start_matches("-C").strip_prefix("opt-level=")? != "0");
    arguments.filter_map(level).last().unwrap_or(false)
}

pub fn attribute() -> TokenStream {
    if *IS_OPTIMISED {
        quote!(#[inline(always)])
    } else {
        // Cargo puts a very long list of arguments into a file.
        quote!(#[cfg_attr(debug_assertions, inline)] #[cfg_attr(not(debug_assertions), inline(always))])
    }
}

#[test]
fn the_last_level_counts() {
    let of = |line: &str| is_optimised(line.split(' ').map(String::from));
    assert!(of("rustc -C opt-level=1") && of("rustc -C opt-level=0 -Copt-level=s"));
    assert!(!of("rustc") && !of("rustc -C opt-level=3 -C opt-level=0"));
}
