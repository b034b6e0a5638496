//! Helper functions: free, in a module, or a trait's method.

use crate::features::Feature;
use crate::names;
use crate::state::{Callable, Generator, Scope};
use crate::text::{DEVICE, tight};
use crate::types::{BOOL, Type};

/// The last parameters of every helper.
pub const CONTEXT: &str = "x: &Input, t: &mut Trace";

impl Generator<'_> {
    pub fn call_helper(&mut self, ty: &Type) -> Option<String> {
        if !self.scope.traces {
            return None;
        }
        let known = self.helpers.iter().find(|helper| helper.result == *ty).cloned();
        let helper = known.unwrap_or_else(|| self.define_helper(ty));
        let is_method = helper.name.starts_with('.');
        let receiver = if is_method { tight(&self.expr(&helper.parameters[0])) } else { String::new() };
        let mut list = self.arguments(&helper.parameters[usize::from(is_method)..], helper.is_generic);
        if let Some(ty) = &helper.borrows {
            // A temporary stands in where no variable fits.
            let target = self.place(ty, true).unwrap_or_else(|| format!("{{ {} }}", self.leaf(ty)));
            list.push(format!("&mut {target}"));
        }
        list.push("x, t".into());
        Some(format!("{receiver}{}({})", helper.name, list.join(", ")))
    }

    /// A call of one more helper, in a case that is about where helpers are and what they are called.
    pub fn call_placed_helper(&mut self, ty: &Type) -> Option<String> {
        let is_wanted =
            [Feature::Names, Feature::Modules, Feature::Traits].into_iter().any(|it| self.has(it));
        if is_wanted { self.call_helper(ty) } else { None }
    }

    pub fn call_generic(&mut self, ty: &Type) -> Option<String> {
        Some(if self.chance(50) {
            format!("pick({}, {}, {})", self.expr(&BOOL), self.expr(ty), self.inferred(ty))
        } else {
            format!("twice({}, {})", self.expr(ty), self.closure(std::slice::from_ref(ty), ty))
        })
    }

    pub fn parameters(&mut self, types: &[Type]) -> Vec<String> {
        let parameter = |ty: &Type| format!("{}: {ty}", self.irrefutable(ty));
        types.iter().map(parameter).collect()
    }

    /// A generic function cannot tell the types of its arguments.
    pub fn arguments(&mut self, types: &[Type], is_generic: bool) -> Vec<String> {
        types.iter().map(|ty| if is_generic { self.expr(ty) } else { self.inferred(ty) }).collect()
    }

    fn define_helper(&mut self, result: &Type) -> Callable {
        let parameters = (0..self.rng.u8(1..3)).map(|_| self.used_type()).collect();
        let borrowed = if self.chance(40) { self.find_place(true, |_| true) } else { None };
        let mut helper = Callable::new(String::new(), parameters, result);
        helper.borrows = borrowed.map(|place| place.ty);
        helper.is_generic = self.has(Feature::Traits) && self.chance(70);
        helper.name = if helper.is_generic {
            self.define_trait(&helper)
        } else if self.has(Feature::Modules) {
            self.define_module(&helper)
        } else {
            let name = self.odd_name(&names::FUNCTIONS, "helper");
            let function = self.function(&name, &helper, false);
            self.items += &format!("{DEVICE}{function}\n");
            name
        };
        self.helpers.push(helper.clone());
        helper
    }

    /// The source of a function. A method's first parameter is `self`.
    fn function(&mut self, name: &str, helper: &Callable, is_method: bool) -> String {
        let result = &helper.result;
        self.scoped(|this| {
            this.scope = Scope { result: Some(result.clone()), traces: true, depth: 1, ..Scope::default() };
            let mut list = Vec::new();
            if is_method {
                this.declare("self", &helper.parameters[0], false);
                list.push("self".into());
            }
            list.extend(this.parameters(&helper.parameters[list.len()..]));
            if let Some(ty) = &helper.borrows {
                this.declare("(*r)", ty, true);
                list.push(format!("r: &mut {ty}"));
            }
            // The float's own method comes before that of the trait.
            let is_shadowed =
                is_method && helper.parameters[0].is_float() && names::OF_FLOATS.contains(&name);
            let first = if is_shadowed { format!("self.{name}().seen(t);\n") } else { String::new() };
            let body = this.body(Some(result));
            format!("fn {name}({}, {CONTEXT}) -> {result} {{\n{first}{body}\n}}", list.join(", "))
        })
    }

    /// Gives the path by which the helper is called.
    fn define_module(&mut self, helper: &Callable) -> String {
        let module = self.name_among(&names::MODULES, "module");
        let name = self.name_among(&names::IN_MODULES, "helper");
        let function = self.function(&name, helper, false);
        self.items += &format!("mod {module} {{\nuse super::*;\n{DEVICE}pub {function}\n}}\n");
        match self.rng.u8(..5) {
            0 => format!("self::{module}::{name}"),
            1 => {
                let alias = self.odd_name(&names::ALIASES, "alias");
                self.items += &format!("use self::{module}::{name} as {alias};\n");
                alias
            }
            _ => format!("{module}::{name}"),
        }
    }

    /// Gives the path by which the method is called, or a dot and its name.
    fn define_trait(&mut self, helper: &Callable) -> String {
        let receiver = &helper.parameters[0];
        let owner = self.odd_name(&names::TRAITS, "Trait");
        let methods =
            if receiver.is_float() && self.chance(60) { &names::OF_FLOATS[..] } else { &names::METHODS };
        let mut method = self.name_among(methods, "method");
        let is_in_ord = receiver.is_integer() && (method == "min" || method == "max");
        if is_in_ord || (matches!(receiver, Type::Option(_) | Type::Array(..)) && method == "map") {
            // Calls of the standard one would be ambiguous.
            method = self.name("method");
        }
        let relay = self.name("relay");
        let through = self.name("through");

        let mut declared = String::new();
        let mut passed = String::new();
        let borrowed = helper.borrows.iter().map(|ty| format!("&mut {ty}"));
        for (at, ty) in helper.parameters[1..].iter().map(Type::to_string).chain(borrowed).enumerate() {
            declared += &format!("p{at}: {ty}, ");
            passed += &format!("p{at}, ");
        }
        let rest = format!("{declared}{CONTEXT}) -> {}", helper.result);
        let function = self.function(&method, helper, true);
        self.items += &format!(
            "{DEVICE}trait {owner}: Sized {{\nconst MARK: u8;\nfn {method}(self, {rest};\n\
             fn {relay}(self, {rest} {{ Self::MARK.seen(t); self.{method}({passed}x, t) }}\n}}\n\
             {DEVICE}impl {owner} for {receiver} {{\nconst MARK: u8 = {};\n{function}\n}}\n",
            self.rng.u8(..)
        );

        let has_no_other =
            matches!(receiver, Type::Struct(_) | Type::Enum(..)) && !self.family.is_overloaded(receiver);
        match self.rng.u8(..6) {
            0 => format!("{owner}::{method}"),
            1 => format!("<{receiver} as {owner}>::{method}"),
            2 => format!(".{relay}"),
            3 if has_no_other => format!(".{method}"),
            _ => {
                self.items += &format!(
                    "{DEVICE}fn {through}<Z: {owner}>(z: Z, {rest} {{ z.{method}({passed}x, t) }}\n"
                );
                through
            }
        }
    }
}
