//! Random well-typed kernels as Rust source, each with an oracle in plain Rust.
//!
//! A seed decides a case completely. Its two sides have the same lines, so they also fail at the same one.

mod call;
mod condition;
mod expr;
mod family;
mod iterate;
mod number;
mod pattern;
mod place;
mod state;
mod statement;
mod text;
mod types;

use std::ops::Range;

use family::Family;
use state::Generator;
pub use text::Side;

/// This many consecutive seeds share their types, which take rustc longer than a case does.
const FAMILY_SIZE: u64 = 50;

const LINTS: &str = "#[allow(warnings, unconditional_panic, arithmetic_overflow, clippy::all)]";

/// The types and generic helpers that the case with this seed uses.
pub fn shared_source(seed: u64, side: Side) -> String {
    text::indent(&side.of(&Family::new(seed / FAMILY_SIZE).source()))
}

/// The functions of one case. A failure's line counts from the first of these lines, which is 1.
pub fn case_source(seed: u64, side: Side) -> String {
    text::indent(&side.of(&Generator::new(&Family::new(seed / FAMILY_SIZE), seed).case()))
}

/// Items that define these cases, and list them in `CASES: &[isokern_fuzz::Case]`.
pub fn program(seeds: Range<u64>) -> String {
    let (mut source, mut list) = (String::new(), String::new());
    let seeds: Vec<u64> = seeds.collect();
    for seeds in seeds.chunk_by(|a, b| a / FAMILY_SIZE == b / FAMILY_SIZE) {
        let family = seeds[0] / FAMILY_SIZE;
        for (side, name) in [(Side::Kernel, "kernel"), (Side::Oracle, "oracle")] {
            source += &format!("{LINTS}\nmod {name}{family} {{\nuse isokern_fuzz::{name}::*;\n");
            source += &shared_source(seeds[0], side);
            for &seed in seeds {
                source += &format!("pub const LINE{seed}: u32 = line!();\n{}", case_source(seed, side));
            }
            source += "}\n";
        }
        for seed in seeds {
            list += &format!(
                "isokern_fuzz::Case::new::<kernel{family}::Case{seed}>({seed}, oracle{family}::Case{seed}::run, \
                 [kernel{family}::LINE{seed}, oracle{family}::LINE{seed}]),\n"
            );
        }
    }
    format!("{source}/// The cases.\npub static CASES: &[isokern_fuzz::Case] = &[\n{list}];\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_is_the_same_in_any_batch() {
        let case = case_source(77, Side::Kernel);
        assert!(program(77..78).contains(&case) && program(40..120).contains(&case));
        assert_ne!(case.replace("77", "78"), case_source(78, Side::Kernel));
    }

    #[test]
    fn an_oracle_has_its_kernels_lines_and_no_marks() {
        for seed in 0..200 {
            let [kernel, oracle] = [Side::Kernel, Side::Oracle].map(|side| case_source(seed, side));
            assert_eq!(kernel.lines().count(), oracle.lines().count());
            assert!(!(oracle + &shared_source(seed, Side::Oracle)).contains("#[device]"));
        }
    }
}
