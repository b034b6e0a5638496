//! Functions and closures, and calls of them.

use crate::state::{Callable, Generator, Scope};
use crate::text::DEVICE;
use crate::types::{BOOL, Type};

const CONTEXT: &str = "x: &Input, t: &mut Trace";

impl Generator<'_> {
    /// The whole case: its helpers, and then the function that the kernel calls.
    pub fn case(mut self) -> String {
        self.scope.traces = true;
        let mut body = String::new();
        for _ in 0..2 {
            let (name, ty) = (self.name("v"), self.any_type());
            body += &format!("let mut {name} = {};\n", self.leaf(&ty));
            self.declare(&name, &ty, true);
        }
        while self.fuel > 0 {
            body += &(self.statement() + "\n");
        }
        let (records, seed) = (self.record_from(0), self.seed);
        format!(
            "{}pub struct Case{seed};\n{DEVICE}impl «Subject for ¦»Case{seed} {{\n\
             «¦pub »fn run({CONTEXT}) {{\n{body}{records}}}\n}}\n",
            self.items
        )
    }

    fn parameters(&mut self, types: &[Type]) -> Vec<String> {
        let parameter = |ty: &Type| format!("{}: {ty}", self.irrefutable(ty));
        types.iter().map(parameter).collect()
    }

    fn arguments(&mut self, types: &[Type]) -> Vec<String> {
        types.iter().map(|ty| self.inferred(ty)).collect()
    }

    fn define_helper(&mut self, result: &Type) -> Callable {
        let name = self.name(&format!("helper{}_", self.seed));
        let parameters: Vec<_> = (0..self.rng.u8(1..3)).map(|_| self.used_type()).collect();
        let borrows =
            if self.chance(40) { self.find_place(true, |_| true).map(|place| place.ty) } else { None };
        let source = self.scoped(|this| {
            this.scope = Scope { result: Some(result.clone()), traces: true, depth: 1, ..Scope::default() };
            let mut list = this.parameters(&parameters);
            if let Some(ty) = &borrows {
                this.declare("(*r)", ty, true);
                list.push(format!("r: &mut {ty}"));
            }
            let (list, body) = (list.join(", "), this.block(Some(result)));
            format!("{DEVICE}fn {name}({list}, {CONTEXT}) -> {result} {body}\n")
        });
        self.items += &source;
        self.helpers.push(Callable { name, parameters, borrows, result: result.clone() });
        self.helpers[self.helpers.len() - 1].clone()
    }

    pub fn call_helper(&mut self, ty: &Type) -> Option<String> {
        if !self.scope.traces {
            return None;
        }
        let known = self.helpers.iter().find(|helper| helper.result == *ty).cloned();
        let helper = known.unwrap_or_else(|| self.define_helper(ty));
        let mut list = self.arguments(&helper.parameters);
        if let Some(ty) = &helper.borrows {
            // A temporary stands in where no variable fits.
            let target = self.place(ty, true).unwrap_or_else(|| format!("{{ {} }}", self.leaf(ty)));
            list.push(format!("&mut {target}"));
        }
        Some(format!("{}({}, x, t)", helper.name, list.join(", ")))
    }

    pub fn call_generic(&mut self, ty: &Type) -> Option<String> {
        Some(if self.chance(50) {
            format!("pick({}, {}, {})", self.expr(&BOOL), self.expr(ty), self.inferred(ty))
        } else {
            format!("twice({}, {})", self.expr(ty), self.closure(std::slice::from_ref(ty), ty))
        })
    }

    /// A closure that may use all that is in scope.
    pub fn closure(&mut self, parameters: &[Type], result: &Type) -> String {
        self.scoped(|this| {
            let declared = this.chance(60);
            (this.scope.targets, this.scope.result) = (Vec::new(), declared.then(|| result.clone()));
            let list = this.parameters(parameters).join(", ");
            match declared {
                true => format!("|{list}| -> {result} {}", this.block(Some(result))),
                false => format!("|{list}| {}", this.expr(result)),
            }
        })
    }

    /// A block that keeps a closure in a variable, and cannot touch what that borrows.
    pub fn stored_closure(&mut self) -> String {
        let (name, result, by_move) = (self.name("f"), self.used_type(), self.chance(30));
        let parameters: Vec<_> = (0..self.rng.u8(0..3)).map(|_| self.used_type()).collect();
        let mut captures = self.scope.variables.clone();
        captures.retain(|variable| self.chance(50) && !(by_move && variable.text.starts_with('(')));
        let closure = self.scoped(|this| {
            this.scope = Scope { variables: captures.clone(), depth: this.scope.depth, ..Scope::default() };
            this.closure(&parameters, &result)
        });
        for borrowed in captures.iter().filter(|variable| variable.mutable && !by_move) {
            self.hide(&borrowed.text);
        }
        let definition = format!("let mut {name} = {}{closure};", if by_move { "move " } else { "" });
        self.scope.closures.push(Callable { name, parameters, borrows: None, result: result.clone() });
        let call = self.call_closure(&result).expect("the closure has just been declared");
        let first = self.bind(&call, &result);
        format!("{{\n{definition}\n{first}\n{}\n}}", self.body(None))
    }

    pub fn call_closure(&mut self, ty: &Type) -> Option<String> {
        let at = self.scope.closures.iter().rposition(|closure| closure.result == *ty)?;
        self.scoped(|this| {
            let closure = this.scope.closures.remove(at);
            Some(format!("{}({})", closure.name, this.arguments(&closure.parameters).join(", ")))
        })
    }
}
