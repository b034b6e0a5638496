//! Operands with effects, which show the order in which they are evaluated.

use crate::features::Feature;
use crate::number::plain_operation;
use crate::state::Generator;
use crate::text::either;
use crate::types::{BOOL, Type};

impl Generator<'_> {
    /// A number that is larger each time that it is evaluated.
    pub fn tick(&mut self, ty: &Type) -> Option<String> {
        self.require(Feature::Effects)?;
        (self.scope.traces && ty.is_number()).then(|| format!("(tick(t) as {ty})"))
    }

    /// A place, and a block that assigns to it and has a value of its type.
    fn place_and_change(&mut self, fits: impl Fn(&Type) -> bool) -> Option<(String, String, Type)> {
        self.require(Feature::Effects)?;
        let place = self.find_place(true, fits)?;
        let target = self.spell(&place);
        let change = format!("({{ {target} = {}; {} }})", self.inferred(&place.ty), self.leaf(&place.ty));
        Some((target, change, place.ty))
    }

    /// An operation whose later operand assigns to its earlier one.
    pub fn changing_operand(&mut self, ty: &Type) -> Option<String> {
        if *ty == BOOL {
            let (place, change, _) = self.place_and_change(Type::is_number)?;
            return Some(format!("{place} {} {change}", self.pick(&["==", "<", ">="])));
        }
        let (place, change, _) = self.place_and_change(|other| other == ty)?;
        let op = self.pick(&["+", "-", "*"]);
        Some(match self.rng.u8(..4) {
            0 => format!("pick({}, {place}, {change})", self.leaf(&BOOL)),
            1 | 2 if ty.is_number() => {
                either(&format!("{place} {op} {change}"), &plain_operation(ty, &place, op, &change))
            }
            1 | 2 if self.family.is_overloaded(ty) => format!("{place} {op} {change}"),
            _ => format!("[{place}, {change}][{}]", self.index(2)),
        })
    }

    /// An element of an array that its own index changes.
    pub fn changing_index(&mut self, ty: &Type) -> Option<String> {
        self.require(Feature::Effects)?;
        let place =
            self.find_place(true, |array| matches!(array, Type::Array(element, _) if **element == *ty))?;
        let array = self.spell(&place);
        Some(format!("{array}[{{ {array}[0] = {}; 0 }}]", self.inferred(ty)))
    }

    /// A compound assignment whose value assigns to its place.
    pub fn changing_update(&mut self, _: &Type) -> Option<String> {
        let (place, change, ty) = self.place_and_change(Type::is_number)?;
        let op = self.pick(&["+", "-", "*"]);
        Some(compound_assignment(&place, &ty, op, &change))
    }

    /// An assignment to an element, whose value changes the index.
    pub fn moving_index(&mut self, _: &Type) -> Option<String> {
        self.require(Feature::Effects)?;
        let place = self.find_place(true, |ty| matches!(ty, Type::Array(_, 2..)))?;
        let Type::Array(element, _) = &place.ty else { return None };
        let index = self.name("i");
        let target = format!("{}[{index}]", self.spell(&place));
        let value = self.scoped(|this| {
            this.hide(&place.root);
            format!("({{ {index} += 1; {} }})", this.expr(element))
        });
        let assignment = match self.chance(70) {
            true if element.is_number() => compound_assignment(&target, element, "+", &value),
            true if self.family.is_overloaded(element) => format!("{target} += {value};"),
            _ => format!("{target} = {value};"),
        };
        Some(format!("let mut {index} = 0usize;\n{assignment}"))
    }
}

/// `target op= value;` for a primitive, whose value is evaluated first.
pub fn compound_assignment(target: &str, ty: &Type, op: &str, value: &str) -> String {
    let written = format!("{target} {op}= {value};");
    let plain = plain_operation(ty, "*l", op, "r");
    if plain == format!("*l {op} r") {
        return written.replace('\n', " ");
    }
    // The sides have their parts in different orders, so only one line keeps their lines alike.
    either(&written, &format!("match ({value}, &mut {target}) {{ (r, l) => *l = {plain} }};"))
        .replace('\n', " ")
}
