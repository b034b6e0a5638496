//! Functions and their statements.

use isokern_ir::*;

use super::literal::literal;
use super::types::{self, field_of};
use super::{fast, lines, put, readable};
use crate::Mode;

pub fn name(program: &Program, id: FunctionId) -> String {
    format!("f{id}_{}", readable(&program.functions[id].name))
}

pub fn write(program: &Program, id: FunctionId, mode: Mode, sites: &mut Vec<Site>) -> String {
    let function = &program.functions[id];
    let mark = lines::mark(mode, function.start());
    let typed = program.typed(id);
    let mut writer = Writer { program, function, typed, mode, sites, text: mark.clone(), mark, depth: 1 };
    let mut declarations = Vec::new();
    for (id, local) in function.locals.iter().enumerate() {
        declarations.push(format!("{} {}", types::name(&local.ty), writer.local(id)));
    }
    walk(&function.body, &mut |located| {
        if let Statement::Count(label, counter, _) = &located.statement {
            declarations.push(format!("{} next{label}", typed.scalar_of(counter.start)));
        }
    });
    let (params, locals) = declarations.split_at(function.params);
    let kind = if function.never_inline { "IK_OUTLINED" } else { "IK_FUNCTION" };
    let params: String = params.iter().map(|param| format!(", {param}")).collect();
    let result = types::name(&function.locals[function.result].ty);
    put!(writer.text, "{kind} {result} {}(ik_context context{params}) {{", name(program, id));
    // All locals come first, so that no `goto` passes a declaration.
    for row in locals.chunks(8) {
        writer.line(format!("{};", row.join("; ")));
    }
    if function.never_inline {
        writer.line("IK_SEEM_TO_RETURN({});".into());
    }
    if let Some(conversion) = function.maths.filter(|maths| maths.conversion().is_some()) {
        writer.line(format!("IK_RETURN_{conversion:?}({});", writer.local(0)));
    } else if mode.fast_maths
        && let Some(maths) = function.maths
    {
        let arguments: Vec<_> = (0..function.params).map(|id| writer.local(id)).collect();
        let native = fast::native(maths, typed.scalar_of(Operand::Local(0)), &arguments);
        writer.line(format!("IK_RETURN_NATIVE({native});"));
    }
    writer.body(&function.body);
    writer.line(format!("return {};", writer.local(function.result)));
    writer.text + "}\n"
}

pub struct Writer<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
    pub typed: Typed<'a>,
    mode: Mode,
    pub sites: &'a mut Vec<Site>,
    text: String,
    /// What goes before each line of the current statement.
    mark: String,
    depth: usize,
}

impl Writer<'_> {
    pub fn line(&mut self, line: String) {
        put!(self.text, "{}{:indent$}{line}", self.mark, "", indent = 4 * self.depth);
    }

    pub fn local(&self, id: LocalId) -> String {
        match &self.function.locals[id].name {
            Some(name) => format!("v{id}_{}", readable(name)),
            None => format!("v{id}"),
        }
    }

    pub fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Local(id) => self.local(id),
            Operand::Literal(value) => literal(value),
        }
    }

    pub fn list(&self, operands: &[Operand]) -> Vec<String> {
        operands.iter().map(|&operand| self.operand(operand)).collect()
    }

    /// A place as an lvalue; `None` if it is part of something without bits, so that no access can happen.
    pub fn place(&self, place: &Place) -> Option<String> {
        let mut text = match place.root {
            Root::Local(id) => self.local(id),
            Root::Deref(id) => format!("(*{})", self.local(id)),
            Root::Static(index) => format!("table{index}"),
            Root::Shared => "ik_shared".into(),
        };
        let route = self.typed.route(place);
        let mut whole = route.whole;
        for part in &route.parts {
            let container = std::mem::replace(&mut whole, part.ty());
            match *part {
                Part::Field { variant, number, .. } => {
                    text += &format!(".{}", field_of(container, variant, number))
                }
                // Such an array is not hidden from NVRTC, so its index must not be a variable.
                Part::Element { len: 1, .. } => text += ".at[0]",
                Part::Element { index, .. } => text += &format!(".at[{}]", self.operand(index)),
            }
        }
        let has_bits = !route.whole.is_empty() && route.parts.iter().all(|part| !part.ty().is_empty());
        has_bits.then_some(text)
    }

    fn body(&mut self, body: &[Located]) {
        let outer = std::mem::take(&mut self.mark);
        for located in body {
            self.mark = lines::mark(self.mode, located.location);
            self.statement(located);
        }
        self.mark = outer;
    }

    fn braced(&mut self, head: String, body: &[Located]) {
        self.line(format!("{head} {{"));
        self.depth += 1;
        self.body(body);
        self.depth -= 1;
        self.line("}".into());
    }

    fn statement(&mut self, Located { statement, location }: &Located) {
        match statement {
            Statement::Set(local, value) => {
                if let Some(text) = self.set(*local, value, *location) {
                    self.line(text);
                }
            }
            Statement::Write(place, value) => {
                if let Some(place) = self.place(place) {
                    self.line(format!("{place} = {};", self.operand(*value)));
                }
            }
            Statement::If(condition, then, otherwise) if then.is_empty() => {
                self.braced(format!("if (!{})", self.operand(*condition)), otherwise);
            }
            Statement::If(condition, then, otherwise) => {
                self.braced(format!("if ({})", self.operand(*condition)), then);
                if !otherwise.is_empty() {
                    self.braced("else".into(), otherwise);
                }
            }
            Statement::Block(label, body) => {
                self.body(body);
                self.line(format!("end{label}:;"));
            }
            Statement::Loop(label, body) => self.repeat(*label, None, body),
            Statement::Count(label, counter, body) => self.repeat(*label, Some(counter), body),
            Statement::Break(label) => self.line(format!("goto end{label};")),
            Statement::Fail(site, values) => {
                self.line(format!("ik_fail(context, {site}{});", self.bits(values)))
            }
            Statement::Print(print, values) => {
                let phase = if self.program.effects.has_phases { "ik_phase" } else { "0" };
                self.line(format!("ik_print(context, {print}, {phase}{});", self.bits(values)));
            }
        }
    }

    fn repeat(&mut self, label: Label, counter: Option<&Counter>, body: &[Located]) {
        if let Some(counter) = counter {
            self.line(format!("next{label} = {};", self.operand(counter.start)));
        }
        if let Some((_, passes)) = self.function.unrolled.iter().find(|(of, _)| *of == label) {
            self.line(format!("#pragma unroll {}", passes.map(|it| it.to_string()).unwrap_or_default()));
        }
        let polls = self.program.effects.observes_others(body);
        self.line(
            if polls { "for (u32 pass = 0;; ik_poll(context, pass++)) {" } else { "while (true) {" }.into(),
        );
        self.depth += 1;
        if let Some(&Counter { item, end, step, .. }) = counter {
            // The counter moves on before the body. NVRTC makes other code of a plain `for`, longer in a matrix product.
            let item = Operand::Local(item);
            self.line(format!("{} = next{label};", self.operand(item)));
            self.line(format!("if (!({})) goto end{label};", self.binary(BinaryOp::Lt, item, end)));
            self.line(format!("next{label} = {};", self.binary(BinaryOp::Add, item, step)));
        }
        self.body(body);
        self.depth -= 1;
        self.line("}".into());
        self.line(format!("end{label}:;"));
    }

    /// Scalars as further arguments, each a `u64`.
    fn bits(&self, values: &[Operand]) -> String {
        let bits = |&value: &Operand| match self.typed.scalar_of(value).is_float() {
            true => format!(", (u64)ik_bitcast({})", self.operand(value)),
            false => format!(", (u64){}", self.operand(value)),
        };
        values.iter().map(bits).collect()
    }
}
