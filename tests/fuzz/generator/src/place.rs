//! Variables, and their fields and elements.

use crate::state::Generator;
use crate::types::{Type, USIZE};

#[derive(Clone)]
enum Step {
    Member(String),
    /// Into an array of this length.
    Index(usize),
}

#[derive(Clone)]
pub struct Place {
    pub root: String,
    pub ty: Type,
    steps: Vec<Step>,
}

impl Place {
    fn parts(&self) -> Vec<Self> {
        let part = |step, ty: &Type| {
            let steps = self.steps.iter().cloned().chain([step]).collect();
            Self { root: self.root.clone(), ty: ty.clone(), steps }
        };
        match &self.ty {
            Type::Array(element, len) => vec![part(Step::Index(*len), element)],
            Type::Tuple(_) | Type::Struct(_) => {
                let variant = &self.ty.variants()[0];
                variant
                    .fields
                    .iter()
                    .enumerate()
                    .map(|(at, ty)| part(Step::Member(variant.member(at)), ty))
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Generator<'_> {
    pub fn find_place(&mut self, mutable: bool, fits: impl Fn(&Type) -> bool) -> Option<Place> {
        let variables = self.scope.variables.iter().filter(|variable| variable.mutable || !mutable);
        let mut open: Vec<_> =
            variables.map(|v| Place { root: v.text.clone(), ty: v.ty.clone(), steps: Vec::new() }).collect();
        let mut found = Vec::new();
        while let Some(place) = open.pop() {
            open.extend(place.parts());
            found.extend(fits(&place.ty).then_some(place));
        }
        self.rng.choice(found)
    }

    pub fn spell(&mut self, place: &Place) -> String {
        let step = |step: &Step| match step {
            Step::Member(name) => format!(".{name}"),
            Step::Index(len) => format!("[{}]", self.index(*len)),
        };
        place.root.clone() + &place.steps.iter().map(step).collect::<String>()
    }

    pub fn place(&mut self, ty: &Type, mutable: bool) -> Option<String> {
        self.find_place(mutable, |other| other == ty).map(|place| self.spell(&place))
    }

    /// An index that is below `len`, except now and then.
    pub fn index(&mut self, len: usize) -> String {
        if self.chance(50)
            && let Some(tick) = self.tick(&USIZE)
        {
            return format!("{tick} % {len}");
        }
        if self.chance(40) || self.scope.depth > 8 {
            return self.rng.usize(..len).to_string();
        }
        let modulus = len + usize::from(self.chance(8));
        self.frozen(|this| {
            this.scope.depth += 2;
            format!("{} % {modulus}", this.operand(&USIZE))
        })
    }
}
