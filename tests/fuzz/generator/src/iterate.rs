//! Iterators over ranges, arrays and slices, which all end after a few items.

use crate::state::Generator;
use crate::text::either;
use crate::types::{BOOL, Type};

impl Generator<'_> {
    /// An iterator and the type of its items. It may borrow any variable.
    pub fn iterator(&mut self) -> (String, Type) {
        let array =
            if self.chance(60) { self.find_place(false, |ty| matches!(ty, Type::Array(..))) } else { None };
        let (mut source, item) = match array.map(|place| (self.spell(&place), place.ty)) {
            Some((array, Type::Array(element, len))) => {
                let source = match self.rng.u8(..4) {
                    0 => format!("{array}[{}..].iter().copied()", self.index(len + 1)),
                    1 => format!("{array}[..={}].iter().copied()", self.index(len)),
                    _ => format!("{array}.into_iter()"),
                };
                (source, (*element).clone())
            }
            _ => self.range(),
        };
        if self.chance(25) {
            source += ".rev()";
        }
        if self.chance(25) {
            source += &format!(".{}({})", self.pick(&["skip", "take", "step_by"]), self.rng.u8(1..4));
        }
        (source, item)
    }

    fn range(&mut self) -> (String, Type) {
        let ty = self.integer_type();
        let bound = self.operand(&ty);
        let dots = self.pick(&["..", "..="]);
        let range = match self.rng.u8(..4) {
            0 => format!("(({bound} | ({ty}::MAX - 3)).max({ty}::MAX - 3){dots}{ty}::MAX)"),
            _ => format!("({}{dots}{bound} % 5)", self.rng.i8(-i8::from(ty.is_signed())..2)),
        };
        (range, ty)
    }

    /// An iterator that gives `ty`. Its closures have no effects, as the standard library may skip calls.
    fn adapted(&mut self, ty: &Type) -> String {
        let (mut source, item) = self.iterator();
        self.scope.traces = false;
        if self.chance(30) {
            let name = self.name("v");
            let test = self.scoped(|this| {
                (this.scope.targets, this.scope.result) = (Vec::new(), None);
                this.declare(&name, &item, false);
                this.expr(&BOOL)
            });
            source += &format!(".{}(|&{name}| {test})", self.pick(&["filter", "take_while", "skip_while"]));
        }
        if item == *ty { source } else { format!("{source}.map({})", self.closure(&[item], ty)) }
    }

    pub fn reduction(&mut self, ty: &Type) -> Option<String> {
        Some(self.frozen(|this| {
            if ty.is_integer() && this.chance(40) {
                let (name, start, op) = this.pick(&[("sum", 0, "add"), ("product", 1, "mul")]);
                let end =
                    either(&format!("{name}::<{ty}>()"), &format!("fold({start}, {ty}::wrapping_{op})"));
                return format!("{}.{end}", this.adapted(ty));
            }
            let (source, item) = this.iterator();
            format!("{source}.fold({}, {})", this.inferred(ty), this.closure(&[ty.clone(), item], ty))
        }))
    }

    /// An `Option` of one of an iterator's items.
    pub fn search(&mut self, ty: &Type) -> Option<String> {
        let ends = ["next()", "nth(1)", "last()", "min()", "max()"];
        let end = self.pick(if ty.is_integer() { &ends } else { &ends[..3] });
        Some(format!("{}.{end}", self.frozen(|this| this.adapted(ty))))
    }
}
