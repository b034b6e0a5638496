//! References to constant expressions, which rustc makes static so that they outlive their blocks and functions.

use crate::features::Feature;
use crate::state::Generator;
use crate::text::DEVICE;
use crate::types::{BOOL, Type};

impl Generator<'_> {
    pub fn promoted(&mut self, ty: &Type) -> Option<String> {
        self.require(Feature::Promotion)?;
        let [function, reference] = ["promoted", "r"].map(|prefix| self.name(prefix));
        let [a, b, c] = [(); 3].map(|()| self.promotable(ty));
        // Kernels do not promote a constructor that has no capital.
        let has_lowercase_variant =
            |text: &str| text.split("::").skip(1).any(|rest| rest.starts_with(char::is_lowercase));
        if [&a, &b, &c].iter().any(|text| has_lowercase_variant(text) || text.contains("pair(")) {
            return None;
        }
        let which = self.leaf(&BOOL);
        let (definition, read) = match self.rng.u8(..4) {
            0 => {
                let choice =
                    format!("if {which} {{ {reference} = &({a}); }} else {{ {reference} = &({b}); }}");
                (format!("let {reference}: &{ty};\n{choice}"), format!("*{reference}"))
            }
            1 => {
                self.items += &format!("{DEVICE}fn {function}() -> &'static {ty} {{ &({a}) }}\n");
                (format!("let {reference} = {function}();"), format!("*{reference}"))
            }
            _ => {
                let body = format!("if long {{ &[{a}, {b}, {c}] }} else {{ &[{c}; 2] }}");
                self.items += &format!("{DEVICE}fn {function}(long: bool) -> &'static [{ty}] {{ {body} }}\n");
                (format!("let {reference} = {function}({which});"), format!("{reference}[{}]", self.index(2)))
            }
        };
        // The statements between reuse the stack of whatever was not made static.
        Some(format!("{{\n{definition}\n{{\n{}\n}};\n{read}\n}}", self.body(None)))
    }

    /// An expression that rustc evaluates, and that cannot overflow. The context must decide its type.
    fn promotable(&mut self, ty: &Type) -> String {
        let a = self.rng.u8(5..11);
        let b = self.rng.u8(1..4);
        match self.rng.u8(..6) {
            _ if *ty == BOOL => format!("{a} {} {b}", self.pick(&["<", "!="])),
            _ if !ty.is_number() => self.build(ty, Self::promotable),
            0 => format!("({a} * {b}) as {ty}"),
            1 if ty.is_integer() => format!("{ty}::MAX - {a}"),
            2 if ty.is_signed() => format!("-({a} + {b})"),
            3 if ty.is_integer() => format!("!({a} << {b} | 1)"),
            _ if ty.is_integer() => {
                format!("{a} {} {b}", self.pick(&["+", "-", "*", "/", "%", "<<", ">>", "^"]))
            }
            1 => format!("-{a}.0 / ({b}.0 * 7.0)"),
            _ => format!("{a}.0 {} {b}.5", self.pick(&["+", "-", "*", "/"])),
        }
    }
}
