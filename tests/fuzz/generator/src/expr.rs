//! Expressions of any type.

use crate::state::{Form, Generator, Target};
use crate::text::tight;
use crate::types::{BOOL, Type, U32};

impl<'a> Generator<'a> {
    /// An expression whose type needs no context.
    pub fn expr(&mut self, ty: &Type) -> String {
        if !self.goes_on() {
            return self.leaf(ty);
        }
        let mut forms: Vec<(u32, Form<'a>)> = vec![
            (4, |this, ty| Some(this.branch(Some(ty)))),
            (3, |this, ty| Some(this.choice(Some(ty)))),
            (2, |this, ty| Some(this.block(Some(ty)))),
            (2, Self::labelled_block),
            (1, Self::loop_with_value),
            (4, Self::call_helper),
            (25, Self::call_closure),
            (2, Self::call_generic),
            (3, Self::open_option),
            (20, Self::question_mark),
            (1, Self::table),
            (1, Self::replace),
            (10, Self::call_placed_helper),
            (4, Self::named_constant),
            (2, Self::call_without_arguments),
            (30, Self::overloaded_operator),
            (8, Self::generic_operator),
            (8, Self::tick),
            (15, Self::changing_operand),
            (8, Self::changing_index),
            (12, Self::promoted),
            (3, |this, ty| {
                this.scope.traces.then(|| this.operand(ty)).map(|value| this.family.seen(&value, ty))
            }),
        ];
        forms.extend::<&[(u32, Form<'a>)]>(match ty {
            _ if ty.is_number() => &[
                (30, Self::binary),
                (4, Self::unary),
                (12, Self::cast),
                (12, Self::method),
                (3, Self::reduction),
            ],
            Type::Scalar(_) => &[
                (50, Self::comparison),
                (12, Self::logic),
                (8, Self::test),
                (20, Self::contains),
                (3, Self::binary),
                (4, Self::unary),
            ],
            Type::Option(_) => &[(10, Self::construct), (15, Self::make_option), (15, Self::call_helper)],
            _ => &[(30, Self::construct)],
        });
        self.scoped(|this| {
            this.scope.depth += 1;
            this.choose(&forms, ty)
        })
    }

    /// An expression that can stand next to an operator or a dot.
    pub fn operand(&mut self, ty: &Type) -> String {
        tight(&self.expr(ty))
    }

    /// An expression for a context that decides its type.
    pub fn inferred(&mut self, ty: &Type) -> String {
        if ty.is_number() && self.chance(20) { self.literal(ty) } else { self.expr(ty) }
    }

    pub fn leaf(&mut self, ty: &Type) -> String {
        let place = if self.chance(75) { self.place(ty, false) } else { None };
        place.unwrap_or_else(|| match ty {
            Type::Scalar(_) if self.chance(15) => self.scalar_constant(ty),
            Type::Scalar(_) => format!("x.{}.{ty}", self.pick(&["a", "b"])),
            _ => self.build(ty, Self::leaf),
        })
    }

    pub fn constant(&mut self, ty: &Type) -> String {
        if let Type::Scalar(_) = ty { self.scalar_constant(ty) } else { self.build(ty, Self::constant) }
    }

    /// A compound value from its parts.
    pub fn build(&mut self, ty: &Type, part: fn(&mut Self, &Type) -> String) -> String {
        match ty {
            Type::Array(element, len) if self.chance(20) => format!("[{}; {len}]", part(self, element)),
            Type::Array(element, len) => {
                format!("[{}]", (0..*len).map(|_| part(self, element)).collect::<Vec<_>>().join(", "))
            }
            Type::Option(inner) if self.chance(20) => format!("None::<{inner}>"),
            Type::Option(inner) => format!("Some({})", part(self, inner)),
            _ => {
                let variant = self.pick(&ty.variants());
                variant.spell(&variant.fields.iter().map(|field| part(self, field)).collect::<Vec<_>>())
            }
        }
    }

    fn construct(&mut self, ty: &Type) -> Option<String> {
        Some(match ty {
            Type::Struct(variant) if self.chance(30) => {
                let at = self.rng.usize(..variant.fields.len());
                let member = variant.member(at);
                let value = self.inferred(&variant.fields[at]);
                format!("{ty} {{ {member}: {value}, ..{} }}", self.operand(ty))
            }
            Type::Struct(variant) if self.chance(30) => {
                let mut order: Vec<_> = (0..variant.fields.len()).collect();
                self.rng.shuffle(&mut order);
                let field = |at| format!("{}: {}", variant.member(at), self.inferred(&variant.fields[at]));
                format!("{ty} {{ {} }}", order.into_iter().map(field).collect::<Vec<_>>().join(", "))
            }
            Type::Array(element, _) if self.chance(20) => {
                format!("{}.map({})", self.operand(ty), self.closure(&[(**element).clone()], element))
            }
            _ => self.build(ty, Self::expr),
        })
    }

    fn table(&mut self, ty: &Type) -> Option<String> {
        let name = self.name("TABLE");
        let table = Type::Array(ty.clone().into(), 3);
        let value = self.constant(&table);
        self.items += &format!("const {name}: {table} = {value};\n");
        Some(format!("{name}[{}]", self.index(3)))
    }

    fn replace(&mut self, ty: &Type) -> Option<String> {
        let place = self.find_place(true, |other| other == ty)?;
        let target = self.spell(&place);
        self.hide(&place.root);
        Some(format!("std::mem::replace(&mut {target}, {})", self.inferred(ty)))
    }

    fn make_option(&mut self, ty: &Type) -> Option<String> {
        let Type::Option(inner) = ty else { return None };
        let from = self.number_type();
        Some(match self.rng.u8(..9) {
            0..3 if inner.is_integer() => {
                let name = self.pick(&["add", "sub", "mul", "div", "rem"]);
                format!("{}.checked_{name}({})", self.operand(inner), self.inferred(inner))
            }
            3 => format!("{}.map({})", self.operand(&from.optional()), self.closure(&[from], inner)),
            4 => format!("{}.and_then({})", self.operand(&from.optional()), self.closure(&[from], ty)),
            5 => format!("{}.{}({})", self.operand(ty), self.pick(&["or", "xor"]), self.expr(ty)),
            6 => return self.search(inner),
            _ => format!("{}.then_some({})", self.operand(&BOOL), self.expr(inner)),
        })
    }

    fn open_option(&mut self, ty: &Type) -> Option<String> {
        if let Type::Option(_) = ty {
            return None;
        }
        let option = self.operand(&ty.optional());
        Some(match self.rng.u8(..12) {
            0 => format!("{option}.unwrap()"),
            1..4 => format!("{option}.unwrap_or_else({})", self.closure(&[], ty)),
            _ => format!("{option}.unwrap_or({})", self.inferred(ty)),
        })
    }

    fn question_mark(&mut self, ty: &Type) -> Option<String> {
        let allowed = matches!(self.scope.result, Some(Type::Option(_))) && !matches!(ty, Type::Option(_));
        allowed.then(|| self.operand(&ty.optional()) + "?")
    }

    fn labelled_block(&mut self, ty: &Type) -> Option<String> {
        let label = self.name("'l");
        self.scope.targets.push(Target { label: label.clone(), is_loop: false, value: Some(ty.clone()) });
        let early = format!("if {} {{ break {label} {}; }}", self.expr(&BOOL), self.operand(ty));
        Some(format!("{label}: {{\n{early}\n{}\n}}", self.body(Some(ty))))
    }

    fn loop_with_value(&mut self, ty: &Type) -> Option<String> {
        let label = self.name("'l");
        let counter = self.name("n");
        self.declare(&counter, &U32, false);
        let last = self.scoped(|this| {
            this.scope.targets.clear();
            this.operand(ty)
        });
        self.scope.targets.push(Target { label: label.clone(), is_loop: true, value: Some(ty.clone()) });
        let head = format!("{counter} += 1;\nif {counter} > 3 {{ break {last}; }}");
        Some(format!("{{\nlet mut {counter} = 0u32;\n{label}: loop {{\n{head}\n{}\n}}\n}}", self.body(None)))
    }
}
