//! Faulty kernels, which the `check` backend must catch at the right lines, and their corrected twins.
//!
//! In each, `FIXED` chooses the twin, and `// here` marks the lines that the report must name. The ignored
//! tests ask compute-sanitizer for its verdict on a GPU.

/// Defines a faulty kernel with its tests: the grid, shared memory, words of the report, and the tool of
/// compute-sanitizer that can judge it. `data` holds 256 zeros, `flags` 4, and `fresh` 256 unwritten elements.
macro_rules! faulty {
    (
        $name:ident: $grid:expr, $shared:ty, $words:literal $(, $tool:ident)?;
        |$t:ident, $data:pat_param, $flags:pat_param, $fresh:pat_param| $body:block
    ) => {
        mod $name {
            use super::*;

            struct Twin<const FIXED: bool>;

            #[kernel]
            impl<const FIXED: bool> Kernel for Twin<FIXED> {
                type Shared = $shared;

                fn thread(
                    $t: Thread<Self::Shared>,
                    $data: &[Scatter<u32>],
                    $flags: &[Atomic<u32>],
                    $fresh: &[Scatter<u32>],
                ) $body
            }

            fn run(device: &Device, fixed: bool) -> isokern::Result<()> {
                let (mut data, flags, mut fresh) = (device.zeros(256)?, device.zeros(4)?, device.alloc(256)?);
                let stream = device.stream()?;
                match fixed {
                    true => launch!(stream, Twin<true>, $grid, (&mut data, &flags, &mut fresh)),
                    false => launch!(stream, Twin<false>, $grid, (&mut data, &flags, &mut fresh)),
                }?;
                stream.download(&data).map(drop)
            }

            #[test]
            fn is_caught_and_its_twin_passes() {
                crate::verdict::of_check(run, $words, file!(), crate::verdict::marked_lines(SOURCE, line!()));
            }

            $(
                #[test]
                #[ignore = "needs an NVIDIA GPU and compute-sanitizer"]
                fn has_the_same_verdict_from_compute_sanitizer() {
                    crate::verdict::of_sanitizer(run, stringify!($tool));
                }
            )?
        }
    };
}

mod divergence;
mod memory;
mod progress;
mod races;
mod streams;
mod verdict;
