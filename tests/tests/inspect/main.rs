//! What kernels become on their way to a GPU: their IR and their C++. None of this needs a GPU.

mod layout;
mod loops;
mod maths;
mod snapshots;

use isokern::{Entry, Language};

/// A kernel's IR, without the comments that name lines of Rust.
fn ir(kernel: &Entry) -> String {
    without(&isokern::source(kernel, Language::Ir).unwrap(), "// ")
}

/// A kernel's CUDA C++, without the prelude and the `#line` marks.
fn cpp(kernel: &Entry) -> String {
    let source = isokern::source(kernel, Language::Cuda).unwrap();
    let (_, own) = source.split_once("// The prelude ends here.\n").unwrap();
    without(own, "#line ")
}

fn without(text: &str, start: &str) -> String {
    text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with(start)).collect()
}
