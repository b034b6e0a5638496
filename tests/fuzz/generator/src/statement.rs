//! Statements, blocks and control flow.

use crate::effect::compound_assignment;
use crate::state::{Form, Generator, Target};
use crate::types::{BOOL, Type, U32, USIZE};

impl<'a> Generator<'a> {
    pub fn statement(&mut self) -> String {
        let nested: [(u32, Form<'a>); 11] = [
            (8, |this, _| Some(this.branch(None))),
            (6, |this, _| Some(this.choice(None))),
            (8, |this, _| Some(this.scoped(Self::for_loop))),
            (4, |this, _| Some(this.scoped(Self::while_loop))),
            (4, |this, _| this.scoped(Self::borrow)),
            (3, |this, _| this.scoped(Self::match_by_reference)),
            (3, |this, _| Some(this.scoped(Self::stored_closure))),
            (3, Self::let_else),
            (12, Self::another_stored_closure),
            (12, Self::reborrowing_closure),
            (6, Self::returned_closure),
        ];
        let mut forms: Vec<(u32, Form<'a>)> = vec![
            (14, Self::definition),
            (10, Self::assignment),
            (14, Self::update),
            (2, Self::destructuring_assignment),
            (14, |this, _| this.jump().map(|jump| format!("if {} {{ {jump}; }}", this.expr(&BOOL)))),
            (1, Self::assertion),
            (20, Self::overloaded_update),
            (8, Self::changing_update),
            (10, Self::moving_index),
            (20, Self::bit_fields),
        ];
        if self.goes_on() {
            forms.extend(nested);
        }
        let ty = self.used_type();
        self.choose(&forms, &ty)
    }

    /// Statements that record the variables from this one on.
    pub fn record_from(&mut self, first: usize) -> String {
        let variables = self.scope.variables.iter().skip(first).filter(|_| self.scope.traces);
        variables.map(|variable| self.family.seen(&variable.text, &variable.ty) + ";\n").collect()
    }

    /// The inside of a block.
    pub fn body(&mut self, result: Option<&Type>) -> String {
        self.scoped(|this| {
            this.scope.depth += 1;
            // The latest variable is recorded too, as it is often bound by the construct around the block.
            let first = this.scope.variables.len().saturating_sub(usize::from(result.is_none()));
            let count = this.rng.u32(0..2) + u32::from(result.is_none());
            let mut text = String::new();
            for _ in 0..count {
                if this.fuel > 0 {
                    text += &(this.statement() + "\n");
                }
            }
            text += &this.record_from(first);
            text += &result.map(|ty| this.expr(ty)).unwrap_or_default();
            text.trim_end().into()
        })
    }

    pub fn block(&mut self, result: Option<&Type>) -> String {
        format!("{{\n{}\n}}", self.body(result))
    }

    /// A block that may jump away instead of having a value.
    fn arm(&mut self, result: Option<&Type>) -> String {
        let jump = if self.chance(25) { self.jump() } else { None };
        jump.map_or_else(|| self.block(result), |jump| format!("{{ {jump} }}"))
    }

    pub fn branch(&mut self, result: Option<&Type>) -> String {
        let then = self.scoped(|this| format!("if {} {}", this.condition(), this.block(result)));
        if result.is_none() && self.chance(40) { then } else { format!("{then} else {}", self.arm(result)) }
    }

    pub fn choice(&mut self, result: Option<&Type>) -> String {
        let ty = self.used_type();
        let mut text = format!("match {} {{\n", self.operand(&ty));
        for _ in 0..self.rng.u8(1..3) {
            text += &self.scoped(|this| format!("{} => {}\n", this.guarded_pattern(&ty), this.arm(result)));
        }
        format!("{text}_ => {}\n}}", self.block(result))
    }

    fn jump(&mut self) -> Option<String> {
        let targets = self.scope.targets.clone();
        if targets.is_empty() || (self.scope.result.is_some() && self.chance(25)) {
            return self.scope.result.clone().map(|ty| format!("return {}", self.operand(&ty)));
        }
        let at = self.rng.usize(..targets.len());
        let Target { label, is_loop, value } = &targets[at];
        let implicit = *is_loop && value.is_none() && at + 1 == targets.len() && self.chance(50);
        let label = if implicit { String::new() } else { format!(" {label}") };
        Some(match value {
            _ if *is_loop && self.chance(50) => format!("continue{label}"),
            Some(ty) => format!("break{label} {}", self.operand(ty)),
            None => format!("break{label}"),
        })
    }

    /// A `let` of a new variable.
    pub fn bind(&mut self, value: &str, ty: &Type) -> String {
        let name = self.variable_name();
        self.declare(&name, ty, true);
        format!("let mut {name} = {value};")
    }

    fn definition(&mut self, ty: &Type) -> Option<String> {
        Some(match self.rng.u8(..10) {
            0 | 1 => {
                let value = self.inferred(ty);
                format!("let {}: {ty} = {value};", self.irrefutable(ty))
            }
            2 => {
                let name = self.variable_name();
                let test = self.expr(&BOOL);
                let a = self.expr(ty);
                let b = self.inferred(ty);
                self.declare(&name, ty, false);
                format!("let {name};\nif {test} {{ {name} = {a}; }} else {{ {name} = {b}; }}")
            }
            3 => {
                let is_name = |text: &str| text.starts_with(['v', 'V']) && !text.contains('.');
                let shadowed = self.scope.variables.last().filter(|last| is_name(&last.text))?.clone();
                let record = self.record_from(self.scope.variables.len() - 1);
                let value = self.expr(ty);
                self.declare(&shadowed.text, ty, false);
                format!("{record}let {} = {value};", shadowed.text)
            }
            _ => {
                let value = self.expr(ty);
                self.bind(&value, ty)
            }
        })
    }

    fn let_else(&mut self, ty: &Type) -> Option<String> {
        let jump = self.jump()?;
        let value = self.operand(ty);
        Some(format!("let {} = {value} else {{ {jump} }};", self.pattern(ty)))
    }

    fn assignment(&mut self, _: &Type) -> Option<String> {
        let place = self.find_place(true, |_| true)?;
        Some(format!("{} = {};", self.spell(&place), self.inferred(&place.ty)))
    }

    fn destructuring_assignment(&mut self, _: &Type) -> Option<String> {
        let a = self.find_place(true, |_| true)?;
        let b = self.find_place(true, |_| true)?;
        let targets = [self.spell(&a), self.spell(&b)];
        let values = [self.expr(&a.ty), self.expr(&b.ty)];
        Some(format!("({}) = ({});", targets.join(", "), values.join(", ")))
    }

    fn update(&mut self, _: &Type) -> Option<String> {
        let place = self.find_place(true, |ty| matches!(ty, Type::Scalar(_)))?;
        let target = self.spell(&place);
        let (op, value) = self.operation(&place.ty);
        Some(compound_assignment(&target, &place.ty, op, &value))
    }

    fn assertion(&mut self, _: &Type) -> Option<String> {
        let ty = self.integer_type();
        let value = self.leaf(&ty);
        let unwanted = self.integer(&ty);
        Some(match self.chance(50) {
            true => format!("assert!({value} != {unwanted});"),
            false => format!("assert_ne!({value}, {unwanted});"),
        })
    }

    fn loop_label(&mut self) -> String {
        let label = self.name("'l");
        self.scope.targets.push(Target { label: label.clone(), is_loop: true, value: None });
        label
    }

    fn for_loop(&mut self) -> String {
        let array =
            if self.chance(30) { self.find_place(true, |ty| matches!(ty, Type::Array(..))) } else { None };
        let (mut items, mut pattern) = if let Some(place) = array
            && let Type::Array(element, _) = &place.ty
        {
            let items = self.spell(&place) + ".iter_mut()";
            let name = self.name("r");
            self.hide(&place.root);
            self.declare(&format!("(*{name})"), element, true);
            (items, name)
        } else {
            let (items, item) = self.iterator();
            // A sub-slice keeps its array borrowed.
            let borrowed = |text: &str| items.contains(".iter()") && items.contains(text);
            self.scope
                .variables
                .iter_mut()
                .for_each(|variable| variable.mutable &= !borrowed(&variable.text));
            (items, self.irrefutable(&item))
        };
        if self.chance(20) {
            let index = self.name("v");
            self.declare(&index, &USIZE, false);
            (items, pattern) = (items + ".enumerate()", format!("({index}, {pattern})"));
        }
        format!("{}: for {pattern} in {items} {}", self.loop_label(), self.block(None))
    }

    fn while_loop(&mut self) -> String {
        let counter = self.name("n");
        self.declare(&counter, &U32, false);
        let targets = std::mem::take(&mut self.scope.targets);
        let test = self.operand(&BOOL);
        self.scope.targets = targets;
        let head = format!("{}: while {counter} < 4 && {test}", self.loop_label());
        format!("let mut {counter} = 0u32;\n{head} {{\n{counter} += 1;\n{}\n}}", self.body(None))
    }

    fn borrow(&mut self) -> Option<String> {
        let mutable = self.chance(70);
        let place = self.find_place(mutable, |_| true)?;
        let target = self.spell(&place);
        let name = self.name("r");
        self.hide(&place.root);
        self.declare(&format!("(*{name})"), &place.ty, mutable);
        let kind = if mutable { "&mut " } else { "&" };
        Some(format!("{{\nlet {name} = {kind}{target};\n{}\n}}", self.body(None)))
    }

    /// Changes the fields of a variant where they are.
    fn match_by_reference(&mut self) -> Option<String> {
        let place = self.find_place(true, |ty| !ty.variants().is_empty())?;
        let target = self.spell(&place);
        let variant = self.pick(&place.ty.variants());
        let explicit = self.chance(30);
        self.hide(&place.root);
        let part = |ty: &Type| {
            let name = self.name("r");
            self.declare(&format!("(*{name})"), ty, true);
            if explicit { format!("ref mut {name}") } else { name }
        };
        let pattern = variant.spell(&variant.fields.iter().map(part).collect::<Vec<_>>());
        Some(format!(
            "if let {pattern} = {}{target} {}",
            if explicit { "" } else { "&mut " },
            self.block(None)
        ))
    }
}
