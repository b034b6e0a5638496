//! Writes a program as C++.
//!
//! The output has no undefined behaviour of its own: signed arithmetic goes through unsigned types, only
//! the host's enums are unions, and every name is made here, so none from Rust can clash with a keyword.

mod fast;
mod function;
mod lines;
mod literal;
mod types;
mod value;

use isokern_core::backend::MAX_PRINTS;
use isokern_core::{Entry, MAX_BLOCK_SIZE, Result, WARP_SIZE};
use isokern_ir::{Constant, Passing, Program, Site};

use crate::{Dialect, Mode};

/// What a launch fixes that changes the code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Specialisation {
    /// The block's shape; `None` for code that takes any.
    pub block: Option<[usize; 3]>,
    /// Whether warps are the hardware's own, whatever their width.
    pub any_warp: bool,
    /// The most registers that a thread should use.
    pub registers: Option<usize>,
    /// The parameters that are views of shared memory.
    pub shared: Vec<usize>,
    /// The parameters whose values are compiled in.
    pub folded: Vec<(usize, Constant)>,
    /// The arithmetic, and whether to mark lines.
    pub mode: Mode,
}

impl Specialisation {
    /// That of a launch with the kernel's preferred block, and no shared memory sized at the launch.
    pub fn preferred(kernel: &Entry) -> Self {
        let mode = Mode { fast_maths: kernel.has_fast_maths(), lines: false };
        let size = kernel.block_size();
        let (any_warp, registers) = (size.allows_any_warp(), size.register_limit());
        Self { block: Some(size.preferred_dims()), any_warp, registers, mode, ..Self::default() }
    }

    /// The same with `#line` marks.
    pub fn marked(self) -> Self {
        Self { mode: Mode { lines: true, ..self.mode }, ..self }
    }
}

/// A kernel as C++.
#[derive(Debug)]
pub struct Emitted {
    /// A whole translation unit. Its kernel takes an `ik_context`, and then each value, or each view's
    /// address and length.
    pub source: String,
    /// The places where a thread can fail: the program's, and then its barriers.
    pub sites: Vec<Site>,
}

/// The ASCII letters and digits of a Rust name, for people who read the output or a profile.
fn readable(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

/// The name of a program's kernel in its machine code.
pub fn symbol(program: &Program) -> String {
    format!("kernel_{}", readable(&program.name))
}

/// The words of each record of a print: its number, its block, phase and thread, and then its values.
pub fn print_words(program: &Program) -> usize {
    4 + program.prints.iter().map(|print| print.values).max().unwrap_or(0)
}

macro_rules! put {
    ($text:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $text.push_str(&line);
        $text.push('\n');
    }};
}
use put;

/// A kernel's source for its preferred block, with `#line` marks.
pub fn marked_source(kernel: &Entry, dialect: Dialect) -> Result<String> {
    Ok(emit(&*kernel.program()?, dialect, &Specialisation::preferred(kernel).marked()).source)
}

/// Writes a program in a dialect.
pub fn emit(program: &Program, dialect: Dialect, specialisation: &Specialisation) -> Emitted {
    let mut sites = program.sites.clone();
    let mut code = types::definitions(program);
    let (declared, passed) = parameters(program, specialisation);
    if !program.shared.is_empty() {
        put!(code, "IK_SHARED {} ik_shared;", types::name(&program.shared));
    }
    for (index, (ty, constant)) in program.statics.iter().enumerate().filter(|(_, (ty, _))| !ty.is_empty()) {
        put!(code, "{}", literal::table(&format!("table{index}"), ty, constant));
    }
    for (index, constant) in &specialisation.folded {
        let ty = &program.parameters[*index].ty;
        put!(code, "{}", literal::table(&format!("folded{index}"), ty, constant));
    }
    for id in 0..program.functions.len() {
        code += &function::write(program, id, specialisation.mode, &mut sites);
    }
    let (symbol, entry) = (symbol(program), program.functions.len() - 1);
    let mark = lines::mark(specialisation.mode, program.functions[entry].start());
    put!(code, "{mark}IK_KERNEL(IK_MAX_THREADS) {symbol}({declared}) {{");
    if sites.len() > program.sites.len() {
        put!(code, "{mark}    ik_prepare_barriers();");
    }
    put!(code, "{mark}    IK_AWAIT_EARLIER_KERNEL();");
    put!(code, "{mark}    if (context.status->failed) return;");
    put!(code, "{mark}    {}({passed});\n{mark}}}", function::name(program, entry));

    let mut source = String::new();
    let [x, y, z] = specialisation.block.unwrap_or_default();
    let threads = specialisation.block.map_or(MAX_BLOCK_SIZE, |dims| dims.iter().product());
    for (name, value) in [("BLOCK_X", x), ("BLOCK_Y", y), ("BLOCK_Z", z), ("MAX_THREADS", threads)] {
        put!(source, "#define IK_{name} {value}u");
    }
    put!(source, "#define IK_WIDEST_WARP {}u", if specialisation.any_warp { 64 } else { WARP_SIZE });
    if specialisation.mode.fast_maths {
        put!(source, "#define IK_FAST_MATHS");
    }
    if let Some(registers) = specialisation.registers {
        put!(source, "#define IK_MAX_REGISTERS {registers}u");
    }
    put!(source, "{}", include_str!("../prelude/types.hpp"));
    put!(source, "{}", dialect.0);
    put!(source, "{}", include_str!("../prelude/common.hpp"));
    put!(source, "{}", include_str!("../prelude/access.hpp"));
    if !program.prints.is_empty() {
        put!(source, "#define IK_MAX_PRINTS {MAX_PRINTS}u\n#define IK_PRINT_WORDS {}u", print_words(program));
        put!(source, "{}", include_str!("../prelude/print.hpp"));
    }
    put!(source, "// The prelude ends here.\n{code}");
    Emitted { source, sites }
}

/// The kernel's parameters, and the arguments that it passes to the entry function.
fn parameters(program: &Program, specialisation: &Specialisation) -> (String, String) {
    let (mut declared, mut passed) = (vec!["ik_context context".to_string()], vec!["context".to_string()]);
    for (index, parameter) in program.parameters.iter().enumerate() {
        let (ty, name) = (types::name(&parameter.ty), format!("p{index}"));
        let view = |start: String| format!("{{({ty}*){start}, {name}_len}}");
        let is_folded = specialisation.folded.iter().any(|(folded, _)| *folded == index);
        let value = if is_folded { format!("folded{index}") } else { name.clone() };
        let in_shared_memory =
            || (format!("u64 {name}, u64 {name}_len"), view(format!("(ik_sized_at_launch + {name})")));
        let (declaration, argument) = match parameter.passing {
            Passing::Value => (format!("{ty} {name}"), value),
            Passing::Constant => (format!("IK_CONSTANT_PARAMETER {ty} {name}"), format!("({ty}*)&{value}")),
            Passing::Shared => in_shared_memory(),
            _ if specialisation.shared.contains(&index) => in_shared_memory(),
            Passing::ReadOnly => {
                (format!("const {ty}* __restrict__ {name}, u64 {name}_len"), view(name.clone()))
            }
            Passing::Writable => (format!("{ty}* {name}, u64 {name}_len"), view(name.clone())),
        };
        declared.push(declaration);
        passed.push(argument);
    }
    (declared.join(", "), passed.join(", "))
}
