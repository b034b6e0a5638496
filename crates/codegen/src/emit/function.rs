//! Functions and their statements.

use isokern_core::backend::DIVERGENT_BARRIER;
use isokern_ir::*;

use super::literal::literal;
use super::types::{self, member, scalar};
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
    let (params, locals) = declarations.split_at(function.params);
    let kind = if function.never_inline { "IK_OUTLINED" } else { "IK_FUNCTION" };
    let params: String = params.iter().map(|param| format!(", {param}")).collect();
    let result = types::name(&function.locals[function.result].ty);
    put!(writer.text, "{kind} {result} {}(ik_context context{params}) {{", name(program, id));
    // All locals come first, so that no `goto` passes a declaration.
    for row in locals.chunks(8) {
        writer.line(format!("{};", row.join("; ")));
    }
    if mode.fast_maths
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

struct Writer<'a> {
    program: &'a Program,
    function: &'a Function,
    typed: Typed<'a>,
    mode: Mode,
    sites: &'a mut Vec<Site>,
    text: String,
    /// What goes before each line of the current statement.
    mark: String,
    depth: usize,
}

/// The unsigned type, at least as wide as `int`, in which an integer's arithmetic wraps.
fn word(ty: Scalar) -> &'static str {
    if ty.bits() > 32 { "u64" } else { "u32" }
}

/// An integer expression as a value of `ty`, which may be narrower.
fn narrowed(ty: Scalar, value: String) -> String {
    if ty.bits() == 16 {
        format!("({})IK_KEEP_WIDE({value})", scalar(ty))
    } else {
        format!("({})({value})", scalar(ty))
    }
}

/// `AtomicLoad` as `ik_atomic_load`.
fn prelude_name(intrinsic: Intrinsic) -> String {
    let lower = |c: char| if c.is_uppercase() { format!("_{}", c.to_lowercase()) } else { c.into() };
    format!("ik{}", format!("{intrinsic:?}").chars().map(lower).collect::<String>())
}

impl Writer<'_> {
    fn line(&mut self, line: String) {
        put!(self.text, "{}{:indent$}{line}", self.mark, "", indent = 4 * self.depth);
    }

    fn local(&self, id: LocalId) -> String {
        match &self.function.locals[id].name {
            Some(name) => format!("v{id}_{}", readable(name)),
            None => format!("v{id}"),
        }
    }

    fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Local(id) => self.local(id),
            Operand::Literal(value) => literal(value),
        }
    }

    fn list(&self, operands: &[Operand]) -> Vec<String> {
        operands.iter().map(|&operand| self.operand(operand)).collect()
    }

    /// A place as an lvalue; `None` if it is part of something without bits, so that no access can happen.
    fn place(&self, place: &Place) -> Option<String> {
        let mut text = match place.root {
            Root::Local(id) => self.local(id),
            Root::Deref(id) => format!("(*{})", self.local(id)),
            Root::Static(index) => format!("table{index}"),
            Root::Shared => "ik_shared".into(),
        };
        let route = self.typed.route(place);
        for part in &route.parts {
            match *part {
                Part::Field { variant, number, .. } => text += &format!(".{}", member(variant, number)),
                Part::Element { index, .. } => text += &format!(".at[{}]", self.operand(index)),
            }
        }
        let has_bits = !route.whole.is_empty() && route.parts.iter().all(|part| !part.ty().is_empty());
        has_bits.then_some(text)
    }

    /// The pointer to a well-aligned struct of which a place is the only field. NVRTC forgets the alignment, and so
    /// the 128-bit loads, if it is asked for the field alone.
    fn aligned_whole(&self, Place { root, path }: &Place) -> Option<String> {
        let (&Root::Deref(pointer), [Step::Field(0, 0)]) = (root, &path[..]) else { return None };
        let DeviceType::Record(record) = self.typed.target_of(pointer) else { return None };
        (record.align >= 16 && record.variants[0].fields.len() == 1).then(|| self.local(pointer))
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
            Statement::Loop(label, body) => self.repeat(*label, "", None, body),
            Statement::Count(label, counter, body) => {
                let item = Operand::Local(counter.item);
                let name = self.operand(item);
                self.line(format!("{name} = {};", self.operand(counter.start)));
                let more = self.binary(BinaryOp::Lt, item, counter.end);
                let advance = format!("{name} = {}", self.binary(BinaryOp::Add, item, counter.step));
                self.repeat(*label, &more, Some(advance), body);
            }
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

    /// A loop that runs while `more` holds, and does `advance` after each pass.
    fn repeat(&mut self, label: Label, more: &str, advance: Option<String>, body: &[Located]) {
        let mut first = "";
        let mut between = Vec::from_iter(advance);
        if self.program.effects.observes_others(body) {
            first = "u32 pass = 0";
            between.push("ik_poll(context, pass++)".into());
        }
        if let Some((_, passes)) = self.function.unrolled.iter().find(|(of, _)| *of == label) {
            self.line(format!("#pragma unroll {}", passes.map(|it| it.to_string()).unwrap_or_default()));
        }
        self.braced(format!("for ({first}; {more}; {})", between.join(", ")), body);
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

    /// The statements that give a local its value, if there is anything to do.
    fn set(&mut self, local: LocalId, value: &Value, location: Location) -> Option<String> {
        let (target, ty) = (self.local(local), self.function.locals[local].ty.clone());
        let type_name = types::name(&ty);
        let expression = match value {
            Value::Call(callee, args) => {
                format!(
                    "{}({})",
                    name(self.program, *callee),
                    [vec!["context".into()], self.list(args)].concat().join(", ")
                )
            }
            Value::Intrinsic(op, args) => self.intrinsic(*op, args, local, location)?,
            _ if ty.is_empty() => return None,
            Value::Read(place) if let Some(whole) = self.aligned_whole(place) => {
                return Some(format!("{{ auto whole = *{whole}; {target} = whole.f0; }}"));
            }
            Value::Read(place) => self.place(place)?,
            Value::Tag(place) => format!("{}.tag", self.place(place)?),
            Value::Address(place) => match self.place(place) {
                Some(place) => format!("({type_name})&{place}"),
                None => format!("({type_name})IK_NOWHERE"),
            },
            Value::Unary(op, operand) => self.unary(*op, *operand),
            Value::Binary(op, left, right) => self.binary(*op, *left, *right),
            Value::Cast(operand) if self.typed.scalar_of(*operand).is_float() && !ty.scalar()?.is_float() => {
                return Some(format!("ik_saturate({target}, {});", self.operand(*operand)));
            }
            Value::Cast(operand) => narrowed(ty.scalar()?, self.operand(*operand)),
            Value::Record(variant, fields) => return Some(self.record(local, *variant, fields)),
            Value::Array(items) => format!("{type_name}{{{{{}}}}}", self.list(items).join(", ")),
            Value::Repeat(item) => {
                return Some(format!("for (auto& item : {target}.at) item = {};", self.operand(*item)));
            }
            Value::Slice(start, len) => format!("{type_name}{{{}}}", self.list(&[*start, *len]).join(", ")),
            Value::Len(slice) => format!("{}.len", self.operand(*slice)),
            Value::Element(slice, _) if matches!(&ty, DeviceType::Pointer(element) if element.is_empty()) => {
                format!("{}.start", self.operand(*slice))
            }
            Value::Element(slice, index) => {
                format!("{}.start + {}", self.operand(*slice), self.operand(*index))
            }
        };
        Some(if ty.is_empty() { format!("{expression};") } else { format!("{target} = {expression};") })
    }

    fn record(&self, local: LocalId, variant: usize, fields: &[Operand]) -> String {
        let target = self.local(local);
        let tag = self.typed.variant_of(local, variant).tag.map(literal);
        let mut parts: Vec<_> = tag.map(|tag| format!("{target} = {{{tag}}};")).into_iter().collect();
        for (field, &value) in
            fields.iter().enumerate().filter(|(_, value)| !self.typed.type_of(**value).is_empty())
        {
            parts.push(format!("{target}.{} = {};", member(variant, field), self.operand(value)));
        }
        parts.join(" ")
    }

    fn unary(&self, op: UnaryOp, operand: Operand) -> String {
        let (ty, value) = (self.typed.scalar_of(operand), self.operand(operand));
        match op {
            UnaryOp::Neg if ty.is_float() => format!("-{value}"),
            UnaryOp::Neg => narrowed(ty, format!("0 - ({}){value}", word(ty))),
            UnaryOp::Not if ty == Scalar::Bool => format!("!{value}"),
            UnaryOp::Not => format!("({})~{value}", scalar(ty)),
        }
    }

    fn binary(&self, op: BinaryOp, left: Operand, right: Operand) -> String {
        use BinaryOp::*;
        let (ty, a, b) = (self.typed.scalar_of(left), self.operand(left), self.operand(right));
        let (name, word, mask) = (scalar(ty), word(ty), ty.bits() - 1);
        let sign = op.sign();
        match op {
            Rem if ty.is_float() => format!("ik_remainder({a}, {b})"),
            Lt | Le | Gt | Ge if ty.is_float() || ty.bits() < 32 => format!("IK_COMPARED({a}) {sign} {b}"),
            _ if ty.is_float() || op.is_comparison() => format!("{a} {sign} {b}"),
            Add | Sub | Mul => narrowed(ty, format!("({word}){a} {sign} ({word}){b}")),
            Div => narrowed(ty, format!("{a} / {b}")),
            Shl => format!("({name})(({word}){a} << ((u32){b} & {mask}))"),
            Shr => format!("({name})({a} >> ((u32){b} & {mask}))"),
            _ => format!("({name})({a} {sign} {b})"),
        }
    }

    fn intrinsic(
        &mut self,
        op: Intrinsic,
        operands: &[Operand],
        result: LocalId,
        location: Location,
    ) -> Option<String> {
        use Intrinsic::*;
        let (args, prints) = (self.list(operands), !self.program.prints.is_empty());
        if op == PhaseBegin && prints {
            self.line("ik_name_phase(context);".into());
        }
        Some(match op {
            Load => (!self.function.locals[result].ty.is_empty()).then(|| format!("*{}", args[0]))?,
            Store => (!self.typed.type_of(operands[1]).is_empty())
                .then(|| format!("*{} = {}", args[0], args[1]))?,
            WarpScratch => format!("ik_warp_scratch<{}>()", types::name(self.typed.element_of(result))),
            PhaseBegin if !self.program.effects.reads_between_phases && !prints => return None,
            Barrier | BarrierCount | PhaseBegin | PhaseEnd => {
                self.sites.push(Site {
                    location,
                    pieces: vec![DIVERGENT_BARRIER.into()],
                    values: Vec::new(),
                });
                let name = prelude_name(if op == BarrierCount { op } else { Barrier });
                format!(
                    "{name}({})",
                    [vec![format!("context, {}", self.sites.len() - 1)], args].concat().join(", ")
                )
            }
            _ => format!("{}({})", prelude_name(op), args.join(", ")),
        })
    }
}
