//! Random well-typed kernels as Rust source, each with an oracle in plain Rust.
//!
//! A seed and a set of features decide a case completely. Its two sides have the same lines, so they also fail at the
//! same one.

mod bits;
mod case;
mod closure;
mod condition;
mod effect;
mod expr;
mod family;
mod features;
mod helper;
mod iterate;
mod names;
mod number;
mod overload;
mod pattern;
mod place;
mod promote;
mod state;
mod statement;
mod team;
mod text;
mod types;

use family::Family;
pub use features::Features;
use state::Generator;
pub use text::Side;

/// This many consecutive seeds share their types, which take rustc longer than a case does.
const FAMILY_SIZE: u64 = 25;

const LINTS: &str = "#[allow(warnings, missing_docs, unconditional_panic, arithmetic_overflow, clippy::all)]";

/// The types and generic helpers that the case with this seed uses.
pub fn shared_source(seed: u64, features: Features, side: Side) -> String {
    text::indent(&side.of(&Family::new(seed / FAMILY_SIZE, features).source()))
}

/// The module of one case. A failure's line counts from the first of these lines, which is 1.
pub fn case_source(seed: u64, features: Features, side: Side) -> String {
    let family = Family::new(seed / FAMILY_SIZE, features);
    text::indent(&side.of(&Generator::new(&family, seed, features).case()))
}

/// The source of some cases.
pub struct Batch {
    /// Their seeds, in ascending order.
    pub seeds: Vec<u64>,
    /// What they may use.
    pub features: Features,
}

impl Batch {
    fn families(&self) -> impl Iterator<Item = &[u64]> {
        self.seeds.chunk_by(|a, b| a / FAMILY_SIZE == b / FAMILY_SIZE)
    }

    /// One side, in pieces that each come with the seeds that need them.
    fn pieces(&self, side: Side) -> Vec<(String, &[u64])> {
        let mut pieces = Vec::new();
        for seeds in self.families() {
            let head = format!(
                "{LINTS}\npub mod {side}{} {{\nuse isokern_fuzz::{side}::*;\n",
                seeds[0] / FAMILY_SIZE
            );
            pieces.push((head + &shared_source(seeds[0], self.features, side), seeds));
            for seed in seeds {
                let source = case_source(*seed, self.features, side);
                pieces.push((
                    format!("pub const LINE{seed}: u32 = line!();\n{source}"),
                    std::slice::from_ref(seed),
                ));
            }
            pieces.push(("}\n".into(), seeds));
        }
        pieces
    }

    /// The modules of one side.
    pub fn source(&self, side: Side) -> String {
        self.pieces(side).into_iter().map(|(text, _)| text).collect()
    }

    /// The seeds that need this line of a side's source. The first line is 1.
    pub fn seeds_at(&self, side: Side, line: usize) -> &[u64] {
        let mut end = 0;
        let mut pieces = self.pieces(side).into_iter();
        let found = pieces.find(|(text, _)| {
            end += text.lines().count();
            line <= end
        });
        found.map_or(&[], |(_, seeds)| seeds)
    }

    /// `CASES: &[isokern_fuzz::Case]`, for where the modules of both sides are in scope.
    pub fn list(&self) -> String {
        let mut list = String::new();
        for seeds in self.families() {
            let number = seeds[0] / FAMILY_SIZE;
            let family = Family::new(number, self.features);
            for &seed in seeds {
                let kind = if Generator::new(&family, seed, self.features).is_teamwork {
                    "together"
                } else {
                    "apart"
                };
                list += &format!(
                    "isokern_fuzz::Case::{kind}::<kernel{number}::case{seed}::Case>({seed}, isokern_fuzz::{:?}, \
                     oracle{number}::case{seed}::Case::run, [kernel{number}::LINE{seed}, oracle{number}::LINE{seed}]),\n",
                    self.features
                );
            }
        }
        format!("/// The cases.\npub static CASES: &[isokern_fuzz::Case] = &[\n{list}];\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kernels(seeds: std::ops::Range<u64>, features: &str) -> String {
        Batch { seeds: seeds.collect(), features: features.parse().unwrap() }.source(Side::Kernel)
    }

    #[test]
    fn a_case_is_the_same_in_any_batch() {
        let case = case_source(77, Features::ALL, Side::Kernel);
        assert!(kernels(77..78, "all").contains(&case) && kernels(40..120, "all").contains(&case));
        assert_ne!(case.replace("77", "78"), case_source(78, Features::ALL, Side::Kernel));
    }

    #[test]
    fn an_oracle_has_its_kernels_lines_and_no_marks() {
        for seed in 0..200 {
            let [kernel, oracle] =
                [Side::Kernel, Side::Oracle].map(|side| case_source(seed, Features::ALL, side));
            assert_eq!(kernel.lines().count(), oracle.lines().count());
            assert!(!(oracle + &shared_source(seed, Features::ALL, Side::Oracle)).contains("#[device]"));
        }
    }

    #[test]
    fn a_feature_shows_up_only_where_it_is_allowed() {
        let signs = [
            ("names", "fn Butterfly"),
            ("modules", "mod cmp"),
            ("traits", "fn sqrt"),
            ("operators", "ops::AddAssign"),
            ("effects", "tick(t)"),
            ("closures", "fn make"),
            ("promotion", "&'static ["),
            ("discriminants", "#[repr("),
            ("bit-fields", "see_all("),
            ("barriers", "g.sync()"),
        ];
        let without = kernels(0..100, "none");
        for (feature, sign) in signs {
            assert!(kernels(0..100, feature).contains(sign) && !without.contains(sign), "{feature}");
            assert_eq!(feature.parse::<Features>().unwrap().to_string(), feature);
        }
        assert!("names,nothing".parse::<Features>().unwrap_err().contains("no feature `nothing`"));
    }

    #[test]
    fn a_line_leads_to_the_seeds_that_need_it() {
        let batch = Batch { seeds: vec![23, 24, 25], features: Features::ALL };
        let source = batch.source(Side::Kernel);
        let seeds_at =
            |text| batch.seeds_at(Side::Kernel, source.lines().position(|it| it.contains(text)).unwrap() + 1);
        assert_eq!(seeds_at("fn pick"), [23, 24]);
        assert_eq!(seeds_at("LINE24"), [24]);
        assert_eq!(seeds_at("mod case25"), [25]);
    }
}
