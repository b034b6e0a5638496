//! Inference of the types that generic code cannot name, such as the `T` of a `None`.

use std::collections::HashMap;

use super::Instance;
use crate::Type;

/// Holes and what is known of them. This survives when lowering starts again.
#[derive(Default)]
pub(super) struct Holes {
    filled: Vec<Option<Type>>,
    /// The holes that each place in the source has opened.
    opened: HashMap<(Instance, Origin), Vec<usize>>,
    /// Holes whose values were used while they were still open.
    assumed_empty: Vec<usize>,
}

/// The place in a function that opens a hole.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Slot(usize),
    Variable(usize),
    Result,
}

fn is_open(ty: &Type) -> bool {
    matches!(ty, Type::Hole(_) | Type::Unknown)
}

impl Holes {
    /// `template` with a hole for each unknown part: the same holes each time for the same origin.
    pub fn open(&mut self, template: &Type, instance: &Instance, origin: Origin) -> Type {
        fn replace(ty: &Type, next: &mut dyn FnMut() -> usize) -> Type {
            if *ty == Type::Unknown { Type::Hole(next()) } else { ty.map(|inner| replace(inner, next)) }
        }
        if !template.contains(&is_open) {
            return template.clone();
        }
        let holes = self.opened.entry((instance.clone(), origin)).or_default();
        let mut used = 0;
        replace(template, &mut || {
            if used == holes.len() {
                holes.push(self.filled.len());
                self.filled.push(None);
            }
            used += 1;
            holes[used - 1]
        })
    }

    /// `ty` with all that is known filled in.
    pub fn resolve(&self, ty: &Type) -> Type {
        match ty {
            Type::Hole(hole) => self.filled[*hole].as_ref().map_or_else(|| ty.clone(), |ty| self.resolve(ty)),
            _ if ty.contains(&is_open) => ty.map(|inner| self.resolve(inner)),
            _ => ty.clone(),
        }
    }

    /// `ty` with `()` for the holes that no value ever reached.
    pub fn close(&self, ty: &Type) -> Type {
        match self.resolve(ty) {
            Type::Hole(_) => Type::unit(),
            ty if ty.contains(&is_open) => ty.map(|inner| self.close(inner)),
            ty => ty,
        }
    }

    /// Makes two types equal, if filling holes can.
    pub fn unify(&mut self, a: &Type, b: &Type) -> bool {
        match (self.resolve(a), self.resolve(b)) {
            (a, b) if a == b => true,
            (Type::Hole(hole), ty) | (ty, Type::Hole(hole)) => {
                let finite = !ty.contains(&|inner| *inner == Type::Hole(hole));
                self.filled[hole] = finite.then_some(ty);
                finite
            }
            (Type::Array(a, m), Type::Array(b, n)) => m == n && self.unify(&a, &b),
            (Type::Pointer(a), Type::Pointer(b)) | (Type::Slice(a), Type::Slice(b)) => self.unify(&a, &b),
            (Type::Record(a), Type::Record(b)) => {
                a.identity == b.identity
                    && a.field_types().count() == b.field_types().count()
                    && a.field_types().zip(b.field_types()).all(|(a, b)| self.unify(a, b))
            }
            _ => false,
        }
    }

    /// Notes that code was dropped because it uses a value of this open hole, and so far there is none.
    pub fn assume_empty(&mut self, hole: usize) {
        self.assumed_empty.push(hole);
    }

    /// The same for each hole in a type.
    pub fn assume_all_empty(&mut self, ty: &Type) {
        if let Type::Hole(hole) = ty {
            self.assume_empty(*hole);
        }
        ty.map(|part| {
            self.assume_all_empty(part);
            part.clone()
        });
    }

    /// Whether a hole that was assumed empty has been filled since, so that lowering must start again.
    pub fn guessed_wrong(&mut self) -> bool {
        std::mem::take(&mut self.assumed_empty)
            .into_iter()
            .any(|hole| !is_open(&self.resolve(&Type::Hole(hole))))
    }
}
