//! Expressions of type `bool`.

use crate::state::Generator;
use crate::text::tight;
use crate::types::{BOOL, Type};

impl Generator<'_> {
    pub fn comparison(&mut self, _: &Type) -> Option<String> {
        let ty = self.used_type();
        let op = self.pick(&["==", "!=", "<", "<=", ">", ">="]);
        let left = self.operand(&ty);
        // Only scalars are compared by value.
        let right =
            if ty.is_number() { tight(&self.inferred(&ty)) } else { self.frozen(|this| this.operand(&ty)) };
        Some(format!("{left} {op} {right}"))
    }

    pub fn logic(&mut self, _: &Type) -> Option<String> {
        Some(format!("{} {} {}", self.operand(&BOOL), self.pick(&["&&", "||"]), self.operand(&BOOL)))
    }

    pub fn test(&mut self, _: &Type) -> Option<String> {
        let ty = self.used_type();
        let value = self.operand(&ty);
        Some(if ty.is_float() {
            let names = ["is_nan", "is_finite", "is_normal", "«¦plain_»is_sign_negative"];
            format!("{value}.{}()", self.pick(&names))
        } else {
            format!("matches!({value}, {})", self.scoped(|this| this.guarded_pattern(&ty)))
        })
    }

    /// What follows `if` or `while`. It declares the variables of its `let`s.
    pub fn condition(&mut self) -> String {
        if self.chance(70) {
            return self.expr(&BOOL);
        }
        let ty = self.used_type();
        let value = self.operand(&ty);
        let binding = format!("let {} = {value}", self.pattern(&ty));
        if self.chance(30) { format!("{binding} && {}", self.operand(&BOOL)) } else { binding }
    }
}
