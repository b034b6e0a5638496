//! A program as text, for people and for snapshots. It holds no addresses or hashes, so it is the same in each run.

use std::fmt::{self, Formatter};

use crate::*;

/// With `{:#}`, comments name the lines of Rust.
impl fmt::Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let parameters = list(self.parameters.iter().map(|it| format!("{:?} {}", it.passing, it.ty)));
        let form = if self.block_form { " in the block form" } else { "" };
        writeln!(f, "kernel {}({parameters}){form}", self.name)?;
        if !self.shared.is_empty() {
            writeln!(f, "shared: {}", self.shared)?;
        }
        for record in &self.records {
            let ty = DeviceType::Record(record.clone());
            if !ty.is_unit() {
                writeln!(f, "type {ty}: size {}, align {}{}", record.size, record.align, contents(record))?;
            }
        }
        for (index, (ty, value)) in self.statics.iter().enumerate() {
            writeln!(f, "static s{index}: {ty} = {}", constant(value))?;
        }
        for (id, function) in self.functions.iter().enumerate() {
            let declared = (0..function.locals.len()).map(|local| local < function.params).collect();
            let typed = self.typed(id);
            Printer { f, program: self, function, typed, declared, depth: 0, shown: None }.function(id)?;
        }
        Ok(())
    }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

fn field_name(field: &DeviceField, number: usize) -> String {
    if field.name.is_empty() { number.to_string() } else { field.name.into() }
}

/// A record's tag and fields, each with its offset.
fn contents(record: &DeviceRecord) -> String {
    let mut text = record.tag.map(|tag| format!(", tag {tag}")).unwrap_or_default();
    for variant in &record.variants {
        if let Some(tag) = variant.tag {
            text += &format!("\n    {} = {tag}", variant.name);
        }
        let field = |(number, it)| format!("{}: {} @{}", field_name(it, number), it.ty, it.offset);
        if !variant.fields.is_empty() {
            text += &format!(" {{ {} }}", list(variant.fields.iter().enumerate().map(field)));
        }
    }
    text
}

/// A NaN is given by its bits, as there are many.
fn literal(value: Literal) -> String {
    match value.to_string() {
        text if value.ty == Scalar::Bool => text,
        text if text == "NaN" => format!("{}::from_bits({:#x})", value.ty, value.bits),
        text => format!("{text}_{}", value.ty),
    }
}

fn constant(value: &Constant) -> String {
    match value {
        Constant::Scalar(value) => literal(*value),
        Constant::Elements(items) => format!("[{}]", list(items.iter().map(constant))),
        Constant::Record(variant, fields) => {
            format!("variant{variant}({})", list(fields.iter().map(constant)))
        }
    }
}

struct Printer<'a, 'f> {
    f: &'a mut Formatter<'f>,
    program: &'a Program,
    function: &'a Function,
    typed: Typed<'a>,
    /// For each local, whether its type has been shown.
    declared: Vec<bool>,
    depth: usize,
    /// The last file and line that a comment named.
    shown: Option<(&'static str, u32)>,
}

impl Printer<'_, '_> {
    fn line(&mut self, line: &str) -> fmt::Result {
        writeln!(self.f, "{:indent$}{line}", "", indent = 4 * self.depth)
    }

    fn function(&mut self, id: FunctionId) -> fmt::Result {
        let function = self.function;
        self.line("")?;
        if let Some(maths) = function.maths {
            self.line(&format!("#[maths({maths:?})]"))?;
        }
        if let Some(role) = function.role {
            self.line(&format!("#[role({role:?})]"))?;
        }
        if function.never_inline {
            self.line("#[inline(never)]")?;
        }
        let params = list((0..function.params).map(|local| self.with_type(local)));
        let result = &function.locals[function.result].ty;
        self.line(&format!("fn {}#{id}({params}) -> {result} {{", function.name))?;
        self.body(&function.body)?;
        self.line(&format!("    return {}", self.local(function.result)))?;
        self.line("}")
    }

    fn local(&self, id: LocalId) -> String {
        match &self.function.locals[id].name {
            Some(name) => format!("v{id}_{name}"),
            None => format!("v{id}"),
        }
    }

    fn with_type(&self, local: LocalId) -> String {
        format!("{}: {}", self.local(local), self.function.locals[local].ty)
    }

    /// A local that gets a value: the first time, as a `let`.
    fn assigned(&mut self, local: LocalId) -> String {
        match std::mem::replace(&mut self.declared[local], true) {
            true => self.local(local),
            false => format!("let {}", self.with_type(local)),
        }
    }

    fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Local(local) => self.local(local),
            Operand::Literal(value) => literal(value),
        }
    }

    fn operands(&self, operands: &[Operand]) -> String {
        list(operands.iter().map(|&operand| self.operand(operand)))
    }

    fn place(&self, place: &Place) -> String {
        let mut text = match place.root {
            Root::Local(local) => self.local(local),
            Root::Deref(local) if place.path.is_empty() => format!("*{}", self.local(local)),
            Root::Deref(local) => format!("(*{})", self.local(local)),
            Root::Static(index) => format!("s{index}"),
            Root::Shared => "shared".into(),
        };
        let route = self.typed.route(place);
        let mut whole = route.whole;
        for part in route.parts {
            match part {
                Part::Field { variant, number, field } => {
                    if let DeviceType::Record(record) = whole
                        && record.tag.is_some()
                    {
                        text += &format!(".{}", record.variants[variant].name);
                    }
                    text += &format!(".{}", field_name(field, number));
                }
                Part::Element { index, .. } => text += &format!("[{}]", self.operand(index)),
            }
            whole = part.ty();
        }
        text
    }

    fn body(&mut self, body: &[Located]) -> fmt::Result {
        self.depth += 1;
        for Located { statement, location } in body {
            let line = Some((location.file, location.position.line));
            if self.f.alternate() && std::mem::replace(&mut self.shown, line) != line {
                self.line(&format!("// {location}"))?;
            }
            self.statement(statement)?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn braced(&mut self, head: &str, body: &[Located]) -> fmt::Result {
        self.line(&format!("{head} {{"))?;
        self.body(body)?;
        self.line("}")
    }

    fn repeat(&mut self, label: Label, head: &str, body: &[Located]) -> fmt::Result {
        match self.function.unrolled.iter().find(|(of, _)| *of == label) {
            Some((_, Some(passes))) => self.line(&format!("#[unroll({passes})]"))?,
            Some((_, None)) => self.line("#[unroll]")?,
            None => {}
        }
        self.braced(&format!("'{label}: {head}"), body)
    }

    fn statement(&mut self, statement: &Statement) -> fmt::Result {
        match statement {
            Statement::Set(local, value) => {
                let target = self.assigned(*local);
                self.line(&format!("{target} = {}", self.value(*local, value)))
            }
            Statement::Write(place, value) => {
                let target = self.written(place)?;
                self.line(&format!("{target} = {}", self.operand(*value)))
            }
            Statement::If(condition, then, otherwise) if then.is_empty() => {
                self.braced(&format!("if !{}", self.operand(*condition)), otherwise)
            }
            Statement::If(condition, then, otherwise) => {
                self.line(&format!("if {} {{", self.operand(*condition)))?;
                self.body(then)?;
                if otherwise.is_empty() { self.line("}") } else { self.braced("} else", otherwise) }
            }
            Statement::Block(label, body) => self.braced(&format!("'{label}:"), body),
            Statement::Loop(label, body) => self.repeat(*label, "loop", body),
            Statement::Count(label, counter, body) => {
                self.declared[counter.item] = true;
                let item = self.with_type(counter.item);
                let range = format!("{}..{}", self.operand(counter.start), self.operand(counter.end));
                self.repeat(
                    *label,
                    &format!("count {item} in {range} by {}", self.operand(counter.step)),
                    body,
                )
            }
            Statement::Break(label) => self.line(&format!("break '{label}")),
            Statement::Fail(site, values) => {
                let message = self.program.sites[*site].pieces.join("{}");
                let values = values.iter().map(|&value| self.operand(value));
                self.line(&format!("fail({})", list([format!("{message:?}")].into_iter().chain(values))))
            }
            Statement::Print(print, values) => {
                self.line(&format!("print#{print}({})", self.operands(values)))
            }
        }
    }

    /// A place that gets a value. A local that is filled part by part is declared first.
    fn written(&mut self, place: &Place) -> Result<String, fmt::Error> {
        match place.root {
            Root::Local(local) if place.path.is_empty() => return Ok(self.assigned(local)),
            Root::Local(local) if !self.declared[local] => {
                let declaration = self.assigned(local);
                self.line(&declaration)?;
            }
            _ => {}
        }
        Ok(self.place(place))
    }

    fn value(&self, local: LocalId, value: &Value) -> String {
        let operand = |operand: &Operand| self.operand(*operand);
        match value {
            Value::Read(place) => self.place(place),
            Value::Address(place) => format!("&{}", self.place(place)),
            Value::Tag(place) => format!("tag({})", self.place(place)),
            Value::Unary(UnaryOp::Neg, value) => format!("-{}", operand(value)),
            Value::Unary(UnaryOp::Not, value) => format!("!{}", operand(value)),
            Value::Binary(op, left, right) => format!("{} {} {}", operand(left), op.sign(), operand(right)),
            Value::Cast(value) => format!("{} as {}", operand(value), self.function.locals[local].ty),
            Value::Record(variant, fields) => {
                format!("{}({})", self.typed.variant_of(local, *variant).name, self.operands(fields))
            }
            Value::Array(items) => format!("[{}]", self.operands(items)),
            Value::Repeat(item) => format!("[{}; _]", operand(item)),
            Value::Slice(start, len) => format!("slice({}, {})", operand(start), operand(len)),
            Value::Len(slice) => format!("len({})", operand(slice)),
            Value::Element(slice, index) => format!("&{}[{}]", operand(slice), operand(index)),
            Value::Call(id, args) => {
                format!("{}#{id}({})", self.program.functions[*id].name, self.operands(args))
            }
            Value::Intrinsic(op, args) => format!("{op:?}({})", self.operands(args)),
        }
    }
}
