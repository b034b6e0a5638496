//! Random stacks of iterator adaptors, as source for `tests/library/stacks.rs`.

use std::ops::Range;

use fastrand::Rng;

/// Each kernel holds this many stacks.
const STACKS_PER_KERNEL: usize = 20;

/// An iterator, and what its type allows.
#[derive(Clone)]
struct Stack {
    text: String,
    item: &'static str,
    has_back: bool,
    has_len: bool,
    /// Whether it may give more items, or take some from another, when it is asked again after a `None`.
    resumes: bool,
    /// Whether it must be left alone after a `None`. What the standard `take`, `skip` and `flatten` make of one
    /// depends on which of their methods was called.
    is_open_ended: bool,
}

const WORD: &str = "u64";
const OTHER: &str = "a pair or a slice";

/// The text, the item, and whether there are `next_back` and `len`.
const SOURCES: [(&str, &str, bool, bool); 10] = [
    ("(x.low..x.high)", "u8", true, true),
    ("(x.low..=x.high)", "u8", true, true),
    ("(x.low as u64..x.high as u64)", WORD, true, false),
    ("x.items[..x.len].iter()", "&i32", true, true),
    ("x.items[x.len / 2..].iter()", "&i32", true, true),
    ("x.items.into_iter()", "i32", true, true),
    ("x.items[..x.len].chunks(x.len % 3 + 1)", OTHER, true, true),
    ("x.items.chunks_exact(x.len % 3 + 1)", OTHER, true, true),
    ("x.items[..x.len].windows(2)", OTHER, true, true),
    ("x.a.bool.then_some(x.low).into_iter()", "u8", true, true),
];

struct Writer {
    rng: Rng,
    closures: u64,
    /// Whether the iterator `lent` is in use already.
    has_borrowed: bool,
}

impl Writer {
    fn source(&mut self) -> Stack {
        let (text, item, has_back, has_len) = match self.rng.u8(..10) {
            0 | 1 if !self.has_borrowed => {
                self.has_borrowed = true;
                ("lent.by_ref()", "u8", true, true)
            }
            2 => ("Flicker(x.low as u64)", WORD, false, false),
            _ => SOURCES[self.rng.usize(..SOURCES.len())],
        };
        let resumes = text.starts_with("Flicker");
        Stack { text: text.into(), item, has_back, has_len, resumes, is_open_ended: false }
    }

    fn stack(&mut self, height: u32) -> Stack {
        let mut stack = self.source();
        for _ in 0..height {
            self.adapt(&mut stack, height / 2);
        }
        stack
    }

    /// A call that logs the item `v`, and makes a word of it.
    fn probe(&mut self) -> String {
        self.closures += 1;
        format!("probe(log, {}, v)", self.closures)
    }

    fn count(&mut self) -> String {
        format!("counts[{}]", self.rng.u8(..4))
    }

    fn map(&mut self, stack: &mut Stack) {
        stack.text += &format!(".map(|v| {})", self.probe());
        stack.item = WORD;
    }

    /// `height` is that of a second stack, where the adaptor takes one.
    fn adapt(&mut self, stack: &mut Stack, height: u32) {
        match self.rng.u8(..20) {
            0..3 => self.map(stack),
            3 | 4 if stack.item == "&i32" => {
                stack.text += [".copied()", ".cloned()"][self.rng.usize(..2)];
                stack.item = "i32";
            }
            3..6 if stack.has_back => stack.text += ".rev()",
            3..7 => {
                stack.text += ".enumerate()";
                stack.item = OTHER;
                stack.has_back &= stack.has_len;
            }
            7..12 => {
                let count = self.count();
                let kind = self.rng.u8(..3);
                stack.text += &match kind {
                    0 => format!(".take({count})"),
                    1 => format!(".skip({count})"),
                    _ => format!(".step_by({count} % 7 + 1)"),
                };
                stack.has_back &= stack.has_len;
                stack.is_open_ended |= stack.resumes && kind < 2;
            }
            12..15 => self.zip(stack, height),
            15 | 16 => self.chain(stack, height),
            _ => self.select(stack),
        }
    }

    fn zip(&mut self, stack: &mut Stack, height: u32) {
        let other = self.stack(height);
        stack.text += &format!(".zip({})", other.text);
        stack.item = OTHER;
        stack.has_len &= other.has_len;
        stack.has_back &= other.has_back && stack.has_len;
        stack.resumes = true;
        stack.is_open_ended |= other.is_open_ended;
    }

    fn chain(&mut self, stack: &mut Stack, height: u32) {
        let mut other = self.stack(height);
        if stack.item != other.item || stack.item == OTHER {
            self.map(stack);
            self.map(&mut other);
        }
        stack.text += &format!(".chain({})", other.text);
        stack.has_len = false;
        stack.has_back &= other.has_back;
        stack.resumes |= other.resumes;
        stack.is_open_ended |= other.is_open_ended;
    }

    /// An adaptor whose closure decides how many items there are.
    fn select(&mut self, stack: &mut Stack) {
        let probe = self.probe();
        let (name, closure, item) = match self.rng.u8(..7) {
            0 => ("filter", format!("|&v| {probe} % 3 != 0"), stack.item),
            1 => ("filter_map", format!("|v| ({probe} % 4).checked_sub(1)"), WORD),
            2 => ("map_while", format!("|v| ({probe} % 5).checked_sub(1)"), WORD),
            3 => ("take_while", format!("|&v| {probe} % 6 != 0"), stack.item),
            4 => ("skip_while", format!("|&v| {probe} % 3 != 0"), stack.item),
            5 => ("flat_map", format!("|v| 1..{probe} % 5"), WORD),
            _ => ("map", format!("|v| ({probe} % 4).checked_sub(1)).flatten("), WORD),
        };
        stack.text += &format!(".{name}({closure})");
        stack.item = item;
        stack.has_len = false;
        stack.has_back &= !name.ends_with("while");
        stack.is_open_ended |= stack.resumes && matches!(name, "flat_map" | "map");
        stack.resumes |= name == "map_while";
    }
}

/// One case: it drives a stack by the input's steps, and then through a `for` loop.
fn case(seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), closures: 0, has_borrowed: false };
    let height = writer.rng.u32(2..6);
    let stack = writer.stack(height);
    let driver = match (stack.has_back, stack.has_len) {
        (false, _) => "from_the_front",
        (true, false) => "from_both_ends",
        (true, true) => "with_its_length",
    };
    // Where a count times a step overflows, the standard `nth` asks its inner iterator again and again after the end.
    let most = if stack.text.contains("step_by") { "1 << 40" } else { "usize::MAX" };
    format!(
        "seed_{seed} {{\n\
         let counts = x.counts.map(|count| count.min({most}));\n\
         let mut lent = x.low..x.high;\n\
         let mut it = {};\n\
         if x.steps.into_iter().all(|step| {driver}(&mut it, step.kind, step.count.min({most}), log) || {}) {{ for v in it {{ probe(log, 0, v); }} }}\n\
         (lent.len(), lent.next())\n\
         }}\n",
        stack.text, !stack.is_open_ended
    )
}

pub fn source(seeds: Range<u64>) -> String {
    let seeds: Vec<u64> = seeds.collect();
    let suite = |seeds: &[u64]| {
        let cases: String = seeds.iter().map(|&seed| case(seed)).collect();
        format!("suite! {{\nfn from_seed_{}(x, log) {{}}\n{cases}}}\n", seeds[0])
    };
    seeds.chunks(STACKS_PER_KERNEL).map(suite).collect()
}
