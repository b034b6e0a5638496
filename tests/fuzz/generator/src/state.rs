//! What generated code may use at the current point.
//!
//! The borrow checker is satisfied by construction: while something is borrowed it is frozen or hidden.

use fastrand::Rng;

use crate::family::Family;
use crate::features::{Feature, Features};
use crate::names;
use crate::types::{BOOL, NUMBERS, Type};

/// How many operations a case has, roughly. rustc's time is proportional to it.
const FUEL: u32 = 22;
const MAX_DEPTH: u32 = 6;

#[derive(Clone)]
pub struct Variable {
    /// Its name, `(*name)`, or a field of either.
    pub text: String,
    pub ty: Type,
    pub mutable: bool,
}

/// A helper or a closure.
#[derive(Clone)]
pub struct Callable {
    /// Its path, or a dot and the name of a method.
    pub name: String,
    pub parameters: Vec<Type>,
    /// What a further `&mut` parameter points at.
    pub borrows: Option<Type>,
    pub result: Type,
    pub is_generic: bool,
}

impl Callable {
    pub fn new(name: String, parameters: Vec<Type>, result: &Type) -> Self {
        Self { name, parameters, borrows: None, result: result.clone(), is_generic: false }
    }
}

/// A loop or block that can be left.
#[derive(Clone)]
pub struct Target {
    pub label: String,
    pub is_loop: bool,
    pub value: Option<Type>,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    pub closures: Vec<Callable>,
    pub targets: Vec<Target>,
    /// What `return` takes, where it is allowed.
    pub result: Option<Type>,
    /// Whether the trace `t` is free to be borrowed.
    pub traces: bool,
    pub depth: u32,
}

pub struct Generator<'a> {
    pub family: &'a Family,
    pub seed: u64,
    /// Those that this case has.
    pub features: Features,
    /// Whether the threads of a block work together.
    pub is_teamwork: bool,
    pub variable_prefix: &'static str,
    pub taken_names: Vec<&'static str>,
    pub rng: Rng,
    pub scope: Scope,
    pub helpers: Vec<Callable>,
    /// The source of the helpers and constants.
    pub items: String,
    pub fuel: u32,
    numbers: [Type; 3],
    names: u32,
}

/// Writes a construct of a type, unless it does not fit here.
pub type Form<'a> = fn(&mut Generator<'a>, &Type) -> Option<String>;

impl<'a> Generator<'a> {
    pub fn new(family: &'a Family, seed: u64, allowed: Features) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut any = || Type::Scalar(NUMBERS[rng.usize(..NUMBERS.len())]);
        let numbers = [any(), any(), family.numbers[seed as usize % family.numbers.len()].clone()];
        let features = allowed.some(&mut rng, 25);
        let prefixes = if features.has(Feature::Names) { &names::VARIABLES[..] } else { &["v"] };
        Self {
            family,
            seed,
            features,
            is_teamwork: features.has(Feature::Barriers) && rng.bool(),
            variable_prefix: prefixes[rng.usize(..prefixes.len())],
            taken_names: Vec::new(),
            rng,
            scope: Scope::default(),
            helpers: Vec::new(),
            items: String::new(),
            fuel: FUEL,
            numbers,
            names: 0,
        }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.has(feature)
    }

    /// Lets a form give up with `?` in a case that lacks the feature.
    pub fn require(&self, feature: Feature) -> Option<()> {
        self.has(feature).then_some(())
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// Spends fuel on one of the weighted forms that fits.
    pub fn choose(&mut self, forms: &[(u32, Form<'a>)], ty: &Type) -> String {
        self.fuel = self.fuel.saturating_sub(1);
        let total: u32 = forms.iter().map(|(weight, _)| weight).sum();
        loop {
            let ticket = self.rng.u32(..total);
            let mut passed = 0;
            let drawn = forms.iter().find(|(weight, _)| {
                passed += weight;
                ticket < passed
            });
            if let Some(text) = drawn.and_then(|(_, form)| form(self, ty)) {
                return text;
            }
        }
    }

    /// Whether to write an operation here, which gets less likely with depth.
    pub fn goes_on(&mut self) -> bool {
        self.fuel > 0 && self.rng.u32(1..MAX_DEPTH) >= self.scope.depth
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn declare(&mut self, text: &str, ty: &Type, mutable: bool) {
        self.hide(text);
        self.scope.variables.push(Variable { text: text.into(), ty: ty.clone(), mutable });
    }

    pub fn hide(&mut self, text: &str) {
        self.scope.variables.retain(|variable| variable.text != text);
    }

    /// Undoes what `write` does to the scope.
    pub fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let written = write(self);
        self.scope = outer;
        written
    }

    /// For code that runs while anything may be borrowed, and so changes no variable that exists.
    pub fn frozen<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|this| {
            this.scope.variables.iter_mut().for_each(|variable| variable.mutable = false);
            this.scope.closures.clear();
            write(this)
        })
    }

    /// Mostly one of a few, so that values meet.
    pub fn number_type(&mut self) -> Type {
        if self.chance(85) { self.pick(&self.numbers.clone()) } else { Type::Scalar(self.pick(&NUMBERS)) }
    }

    pub fn integer_type(&mut self) -> Type {
        std::iter::repeat_with(|| self.number_type()).find(Type::is_integer).expect("it never ends")
    }

    pub fn any_type(&mut self) -> Type {
        match self.rng.u8(..20) {
            0 => BOOL,
            1 => self.number_type().optional(),
            2..8 => self.pick(&self.family.compounds),
            _ => self.number_type(),
        }
    }

    /// Often that of something in scope.
    pub fn used_type(&mut self) -> Type {
        let place = if self.chance(60) { self.find_place(false, |_| true) } else { None };
        place.map_or_else(|| self.any_type(), |place| place.ty)
    }
}
