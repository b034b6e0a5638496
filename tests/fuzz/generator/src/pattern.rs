//! Patterns, which declare the variables that they bind.

use crate::state::Generator;
use crate::types::{BOOL, Type};

#[derive(Clone, Copy)]
struct Allowed {
    tests: bool,
    bindings: bool,
}

impl Generator<'_> {
    /// A pattern that may fail to match.
    pub fn pattern(&mut self, ty: &Type) -> String {
        self.structure(ty, Allowed { tests: true, bindings: true })
    }

    pub fn irrefutable(&mut self, ty: &Type) -> String {
        self.structure(ty, Allowed { tests: false, bindings: true })
    }

    pub fn guarded_pattern(&mut self, ty: &Type) -> String {
        let alternatives = if self.chance(50) { self.binding_alternatives(ty) } else { None };
        let guarded = alternatives.is_some() || self.chance(25);
        let pattern = alternatives.unwrap_or_else(|| self.pattern(ty));
        if guarded { format!("{pattern} if {}", self.frozen(|this| this.expr(&BOOL))) } else { pattern }
    }

    /// Alternatives that bind one name to different parts. A guard runs for each that matches.
    fn binding_alternatives(&mut self, ty: &Type) -> Option<String> {
        let name = self.name("v");
        let (part, alternatives) = if let Type::Array(element, _) = ty {
            ((**element).clone(), vec![format!("[{name}, ..]"), format!("[.., {name}]")])
        } else {
            let variants = ty.variants();
            let fields: Vec<_> = variants.iter().flat_map(|variant| &variant.fields).collect();
            let part = self.rng.choice(fields)?;
            let mut alternatives = Vec::new();
            for variant in &variants {
                for at in (0..variant.fields.len()).filter(|&at| variant.fields[at] == *part) {
                    let mut parts = vec!["_".to_string(); variant.fields.len()];
                    parts[at].clone_from(&name);
                    alternatives.push(variant.spell(&parts));
                }
            }
            (part.clone(), alternatives)
        };
        (alternatives.len() > 1).then(|| {
            self.declare(&name, &part, false);
            alternatives.join(" | ")
        })
    }

    fn part(&mut self, ty: &Type, allowed: Allowed) -> String {
        match self.rng.u8(..10) {
            0 | 1 => "_".into(),
            2..7 if allowed.bindings => self.binding(ty),
            _ => self.structure(ty, allowed),
        }
    }

    fn binding(&mut self, ty: &Type) -> String {
        let name = self.name("v");
        let mutable = self.chance(30);
        self.declare(&name, ty, mutable);
        if mutable { format!("mut {name}") } else { name }
    }

    fn structure(&mut self, ty: &Type, allowed: Allowed) -> String {
        if allowed.tests && self.chance(12) {
            let plain = Allowed { bindings: false, ..allowed };
            let alternatives = format!("({} | {})", self.structure(ty, plain), self.structure(ty, plain));
            return if allowed.bindings {
                format!("{} @ {alternatives}", self.binding(ty))
            } else {
                alternatives
            };
        }
        if allowed.tests
            && self.chance(25)
            && let Some(constant) = self.named_constant(ty)
        {
            // Without a capital or a path, kernels refuse it.
            return if constant.starts_with(char::is_lowercase) {
                format!("self::{constant}")
            } else {
                constant
            };
        }
        let variants = ty.variants();
        match ty {
            Type::Array(element, len) => {
                let named = self.rng.usize(1..=(*len).min(3));
                let mut parts: Vec<_> = (0..named).map(|_| self.part(element, allowed)).collect();
                if named < *len {
                    parts.insert(self.rng.usize(..=named), "..".into());
                }
                format!("[{}]", parts.join(", "))
            }
            Type::Scalar(_) if allowed.tests => self.scalar_pattern(ty),
            _ if variants.len() == 1 || allowed.tests => {
                let variant = self.pick(&variants);
                let mut parts: Vec<_> =
                    variant.fields.iter().map(|field| self.part(field, allowed)).collect();
                if let Some(wild) = parts.iter_mut().find(|part| !variant.named && *part == "_") {
                    *wild = "..".into();
                }
                variant.spell(&parts)
            }
            _ if allowed.bindings => self.binding(ty),
            _ => "_".into(),
        }
    }

    fn scalar_pattern(&mut self, ty: &Type) -> String {
        if ty.is_float() {
            return self.pick(&["0.0", "1.0", "(..0.0)", "-1.0..=2.5", "(0.5..)"]).into();
        } else if !ty.is_integer() {
            return self.literal(ty);
        }
        let a = self.integer(ty);
        let b = self.integer(ty);
        match self.rng.u8(..6) {
            0 | 1 if a != b => format!("{}..{}", a.min(b), a.max(b)),
            2 => format!("{}..={}", a.min(b), a.max(b)),
            3 => format!("({a}..)"),
            4 => format!("{ty}::MIN..={a}"),
            _ => a.to_string(),
        }
    }
}
