//! What the threads of a block do together. Every thread reaches each of these statements, and no result depends on
//! the order of the threads.

use crate::state::Generator;
use crate::text::DEVICE;
use crate::types::{BOOL, Type, USIZE};

/// The further parameters of such a case.
pub const TEAM: &str = "g: Thread<Board>, totals: &[Atomic<u64>]";

const U64: Type = Type::Scalar("u64");

/// The arrays of atomics in `Board`, and what they hold.
const ATOMICS: [(&str, Type); 2] = [("unsigned", Type::Scalar("u32")), ("signed", Type::Scalar("i64"))];

/// One of these commutes with itself, but not with the others. Each total has its own.
const COMMUTING: [&str; 7] = ["add", "sub", "min", "max", "and", "or", "xor"];

impl Generator<'_> {
    pub fn team_statement(&mut self) -> String {
        match self.rng.u8(..12) {
            0 | 1 => self.exchange(),
            2 | 3 => self.tally(),
            4 => self.own_atomic(),
            5 => self.total(),
            6 | 7 => self.collective(),
            8 | 9 if self.scope.depth < 2 => self.uniform_control(),
            _ => self.statement(),
        }
    }

    /// Declares a variable with this value, and records it.
    fn keep(&mut self, value: &str, ty: &Type) -> String {
        let binding = self.bind(value, ty);
        format!("{binding}\n{}", self.record_from(self.scope.variables.len() - 1).trim_end())
    }

    /// Each thread writes its cell, and reads that of any other.
    fn exchange(&mut self) -> String {
        let value = self.operand(&U64);
        let other = self.operand(&USIZE);
        let name = self.name("exchange");
        self.items += &format!(
            "{DEVICE}fn {name}(g: Thread<Board>, value: u64, other: usize) -> u64 {{\n\
             g.shared().cells[g.thread_index()].set(value);\ng.sync();\n\
             let found = g.shared().cells[other % g.block_size()].get();\ng.sync();\nfound\n}}\n"
        );
        self.keep(&format!("{name}(g, {value}, {other})"), &U64)
    }

    /// Some threads change a few shared atomics, and then all read one.
    fn tally(&mut self) -> String {
        let (array, ty) = self.pick(&ATOMICS);
        let condition = self.operand(&BOOL);
        let atomic = format!("g.shared().{array}[{} % 3]", self.operand(&USIZE));
        let value = self.operand(&ty);
        let change = match self.chance(80) {
            true => format!("{atomic}.{}({value});", self.pick(&COMMUTING)),
            false => format!(
                "let atomic = &{atomic};\nlet factor = {value};\nlet mut old = atomic.get();\n\
                 while let Some(now) = atomic.compare_exchange(old, old.wrapping_mul(factor | 1)).err() {{ old = now; }}"
            ),
        };
        let index = self.rng.u8(..3);
        let read = self.keep(&format!("g.shared().{array}[{index}].get()"), &ty);
        format!("if {condition} {{\n{change}\n}}\ng.sync();\n{read}\ng.sync();")
    }

    /// Only where no other thread uses the atomic is its old value certain.
    fn own_atomic(&mut self) -> String {
        let (array, ty) = self.pick(&ATOMICS);
        let method = if self.chance(20) { "swap" } else { self.pick(&COMMUTING) };
        let call = format!("g.shared().{array}[g.thread_index()].{method}({})", self.expr(&ty));
        self.keep(&call, &ty) + "\ng.sync();"
    }

    /// Threads of all blocks change one of the launch's totals.
    fn total(&mut self) -> String {
        let at = self.rng.usize(..COMMUTING.len());
        format!("if {} {{ totals[{at}].{}({}); }}", self.operand(&BOOL), COMMUTING[at], self.expr(&U64))
    }

    fn collective(&mut self) -> String {
        let op = self.pick(&["a.wrapping_add(b)", "a ^ b", "a.max(b)"]);
        let call = match self.rng.u8(..6) {
            0 => format!("g.block_{}({}) as u64", self.pick(&["any", "all", "count_if"]), self.expr(&BOOL)),
            1 => format!("g.block_broadcast({}, {} % g.block_size())", self.expr(&U64), self.rng.u8(..)),
            // The tickets come in any order, but they are always the same ones.
            2 => format!("g.block_reduce(g.shared().unsigned[0].add(1) as u64, |a, b| {op})"),
            _ => format!("g.block_{}({}, |a, b| {op})", self.pick(&["reduce", "scan"]), self.expr(&U64)),
        };
        self.keep(&call, &U64) + "\ng.sync();"
    }

    /// A branch or loop that the whole block takes together.
    fn uniform_control(&mut self) -> String {
        let vote = format!("g.block_{}({})", self.pick(&["any", "all"]), self.expr(&BOOL));
        let body = self.scoped(|this| {
            this.scope.depth += 1;
            format!("{}\n{}", this.team_statement(), this.team_statement())
        });
        match self.rng.u8(..4) {
            0 => format!("if {vote} {{\n{body}\n}}"),
            1 => format!("if g.block_index() == 1 && {vote} {{\n{body}\nreturn;\n}}"),
            2 => format!("for _ in 0..g.block_index() + 2 {{\nif !{vote} {{ continue; }}\n{body}\n}}"),
            // The body may shadow a variable of the vote.
            _ => format!("for _ in 0..3 {{\n{{\n{body}\n}}\nif {vote} {{ break; }}\n}}"),
        }
    }
}
