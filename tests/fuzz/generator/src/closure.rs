//! Closures, with each way in which they capture.

use crate::features::Feature;
use crate::state::{Callable, Generator, Scope, Variable};
use crate::text::DEVICE;
use crate::types::Type;

#[derive(Clone, Copy, PartialEq)]
enum Capture {
    /// The closure and the code around it both read.
    Shared,
    /// The closure may write, and the code around it keeps away.
    Unique,
    Move,
}

impl Generator<'_> {
    /// A closure that may use all that is in scope.
    pub fn closure(&mut self, parameters: &[Type], result: &Type) -> String {
        self.scoped(|this| {
            let declared = this.chance(60);
            this.scope.targets.clear();
            this.scope.result = declared.then(|| result.clone());
            let list = this.parameters(parameters).join(", ");
            match declared {
                true => format!("|{list}| -> {result} {}", this.block(Some(result))),
                false => format!("|{list}| {}", this.expr(result)),
            }
        })
    }

    /// Runs `write` with only these variables in scope.
    fn with_only<T>(&mut self, variables: &[Variable], write: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|this| {
            this.scope = Scope { variables: variables.to_vec(), depth: this.scope.depth, ..Scope::default() };
            write(this)
        })
    }

    /// Declares a closure's variable, and writes a first call of it and more statements.
    fn calls_of(&mut self, closure: Callable) -> String {
        let result = closure.result.clone();
        self.scope.closures.push(closure);
        let before = if self.has(Feature::Closures) { self.body(None) } else { String::new() };
        let call = self.call_closure(&result).expect("the closure has just been declared");
        let first = self.bind(&call, &result);
        format!("{{\n{before}\n}}\n{first}\n{}", self.body(None))
    }

    /// A block that keeps a closure in a variable, and cannot touch what that borrows.
    pub fn stored_closure(&mut self) -> String {
        let prefix = if self.variable_prefix == "v" { "f" } else { "F" };
        let name = self.name(prefix);
        let result = self.used_type();
        let parameters: Vec<_> = (0..self.rng.u8(0..3)).map(|_| self.used_type()).collect();
        let capture = self.pick(&[Capture::Shared, Capture::Unique, Capture::Unique, Capture::Move]);
        if self.has(Feature::Closures) {
            self.split_into_fields();
        }

        let mut captures = self.scope.variables.clone();
        // Moving would take the reference itself.
        captures.retain(|variable| {
            self.chance(50) && !(capture == Capture::Move && variable.text.starts_with('('))
        });
        for variable in &mut captures {
            match capture {
                Capture::Shared => {
                    variable.mutable = false;
                    self.declare(&variable.text, &variable.ty, false);
                }
                Capture::Unique if variable.mutable => self.hide(&variable.text),
                _ => {}
            }
        }
        let closure = self.with_only(&captures, |this| this.closure(&parameters, &result));
        let keyword = if capture == Capture::Move { "move " } else { "" };
        let calls = self.calls_of(Callable::new(name.clone(), parameters, &result));
        format!("{{\nlet mut {name} = {keyword}{closure};\n{calls}\n}}")
    }

    pub fn another_stored_closure(&mut self, _: &Type) -> Option<String> {
        self.require(Feature::Closures)?;
        Some(self.scoped(Self::stored_closure))
    }

    /// Puts the fields of each struct and tuple in its place, so that a closure can capture some and leave others.
    fn split_into_fields(&mut self) {
        for variable in self.scope.variables.clone() {
            if let Type::Tuple(_) | Type::Struct(_) = variable.ty {
                self.hide(&variable.text);
                let variant = &variable.ty.variants()[0];
                for (at, ty) in variant.fields.iter().enumerate() {
                    self.declare(&format!("{}.{}", variable.text, variant.member(at)), ty, variable.mutable);
                }
            }
        }
    }

    /// A closure that reaches through a reference, which is then pointed elsewhere. The closure keeps the first target.
    pub fn reborrowing_closure(&mut self, ty: &Type) -> Option<String> {
        self.require(Feature::Closures)?;
        let [first, second, holder, name] = ["first", "second", "r", "f"].map(|prefix| self.name(prefix));
        let targets = format!("let mut {first} = {};\nlet mut {second} = {};", self.expr(ty), self.leaf(ty));
        let mutable = self.chance(50);
        let kind = if mutable { "&mut " } else { "&" };
        let (start, reference, target) = match self.rng.u8(..3) {
            0 => (format!("{kind}{first}"), holder.clone(), format!("(*{holder})")),
            1 => (format!("({kind}{first}, 0)"), format!("{holder}.0"), format!("(*{holder}.0)")),
            _ => return Some(self.slice_closure(ty)),
        };
        let captured = Variable { text: target.clone(), ty: ty.clone(), mutable };
        let body = self.with_only(&[captured], |this| this.body(None));
        let calls = self.scoped(|this| {
            this.declare(&target, ty, mutable);
            this.calls_of(Callable::new(name.clone(), Vec::new(), ty))
        });
        let records = self.scoped(|this| {
            this.scope.variables.clear();
            this.declare(&first, ty, false);
            this.declare(&second, ty, false);
            this.record_from(0)
        });
        Some(format!(
            "{{\n{targets}\nlet mut {holder} = {start};\nlet mut {name} = || {{\n{{\n{body}\n}};\n{target}\n}};\n\
             {reference} = {kind}{second};\n{calls}\n{records}}}"
        ))
    }

    /// The same through a slice, which then loses its first element.
    fn slice_closure(&mut self, ty: &Type) -> String {
        let [array, rest, name] = ["array", "r", "f"].map(|prefix| self.name(prefix));
        let elements = [self.leaf(ty), self.constant(ty), self.leaf(ty)].join(", ");
        let read = format!("[{name}({}), {rest}[0]][{}]", self.index(3), self.index(2));
        let rest_of_block = self.scoped(|this| format!("{}\n{}", this.bind(&read, ty), this.body(None)));
        format!(
            "{{\nlet {array} = [{elements}];\nlet mut {rest} = &{array}[..];\nlet {name} = |i: usize| {rest}[i];\n\
             {rest} = &{rest}[1..];\n{rest_of_block}\n}}"
        )
    }

    /// A closure that a function returns, with state of its own.
    pub fn returned_closure(&mut self, ty: &Type) -> Option<String> {
        self.require(Feature::Closures)?;
        let [maker, name] = ["make", "f"].map(|prefix| self.name(prefix));
        let parameter = self.used_type();
        let state = Variable { text: "state".into(), ty: ty.clone(), mutable: true };
        let closure = self.with_only(&[state], |this| this.closure(std::slice::from_ref(&parameter), ty));
        self.items += &format!(
            "{DEVICE}fn {maker}(mut state: {ty}, x: &Input) -> impl FnMut({parameter}) -> {ty} {{\nmove {closure}\n}}\n"
        );
        let start = self.inferred(ty);
        let calls = self.scoped(|this| this.calls_of(Callable::new(name.clone(), vec![parameter], ty)));
        Some(format!("{{\nlet mut {name} = {maker}({start}, x);\n{calls}\n}}"))
    }

    pub fn call_closure(&mut self, ty: &Type) -> Option<String> {
        let at = self.scope.closures.iter().rposition(|closure| closure.result == *ty)?;
        self.scoped(|this| {
            let closure = this.scope.closures.remove(at);
            Some(format!("{}({})", closure.name, this.arguments(&closure.parameters, false).join(", ")))
        })
    }
}
