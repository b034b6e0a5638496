//! Patterns: tests that leave a block when they fail, and bindings.

use super::Flow;
use super::builder::Builder;
use super::holes::Origin;
use super::place::Spot;
use crate::source::Fact;
use crate::tree::{Binding, Bound, Expr, Pattern, Sequence, VariableId, VariantName};
use crate::*;

/// How a pattern is being matched.
#[derive(Clone, Copy)]
struct Mode {
    /// The block to leave on a mismatch; `None` where rustc has shown that there is none.
    mismatch: Option<Label>,
    /// Whether a reference was passed on the way, so that bindings borrow.
    by_ref: bool,
}

impl Builder<'_, '_> {
    /// The place that these patterns are matched against.
    pub fn matched<'p>(
        &mut self,
        value: &Expr,
        patterns: impl IntoIterator<Item = &'p Pattern>,
    ) -> Flow<Spot> {
        let patterns: Vec<_> = patterns.into_iter().collect();
        let binds = |how| patterns.iter().any(|pattern| pattern.binds(how));
        if binds(Binding::Ref) && !binds(Binding::RefMut) {
            return self.lasting_place(value);
        }
        self.place(value, binds(Binding::RefMut))
    }

    /// Binds the pattern's variables, or leaves `mismatch`.
    pub fn destructure(&mut self, pattern: &Pattern, spot: Spot, mismatch: Option<Label>) -> Flow<()> {
        self.pattern(pattern, spot, Mode { mismatch, by_ref: false })
    }

    /// Declares the variables of a `let` with no value.
    pub fn declare(&mut self, pattern: &Pattern) -> Flow<()> {
        match pattern {
            Pattern::Wild => Ok(()),
            Pattern::Bind { variable, .. } => {
                let ty = self.open(&Type::Unknown, Origin::Variable(*variable));
                self.home(*variable, ty);
                Ok(())
            }
            Pattern::Positional { fields, .. } => {
                fields.front.iter().chain(&fields.back).try_for_each(|field| self.declare(field))
            }
            _ => self.error("declare variables without a value one by one"),
        }
    }

    /// A variable's local, which the alternatives of an or-pattern share.
    fn home(&mut self, variable: VariableId, ty: Type) -> Spot {
        if !self.variables.contains_key(&variable) {
            let local = self.local(ty.clone());
            self.locals[local].name = Some(self.definition.tree.variables[variable].name.clone());
            self.variables.insert(variable, Spot::Sized(Root::Local(local).into(), ty));
        }
        self.variables[&variable].clone()
    }

    pub fn tag(&mut self, spot: &Spot) -> Flow<Operand> {
        let (place, ty) = self.sized(spot.clone())?;
        match self.record("a variant", spot)?.tag {
            Some(tag) => Ok(self.compute(tag.into(), Value::Tag(place))),
            None => self.unsupported("a variant", &ty),
        }
    }

    pub fn is_variant(&mut self, spot: &Spot, variant: usize) -> Flow<Operand> {
        let record = self.record("a variant", spot)?;
        let Some(ty) = record.tag else { return Ok(Literal::truth(true).into()) };
        let tag = self.tag(spot)?;
        Ok(self.binary(BinaryOp::Eq, tag, Literal::new(ty, record.variants[variant].tag as u64)))
    }

    fn require(&mut self, mode: Mode, condition: impl FnOnce(&mut Self) -> Flow<Operand>) -> Flow<()> {
        if let Some(mismatch) = mode.mismatch {
            let condition = condition(self)?;
            self.leave_unless(condition, mismatch);
        }
        Ok(())
    }

    fn pattern(&mut self, pattern: &Pattern, mut spot: Spot, mut mode: Mode) -> Flow<()> {
        if !matches!(pattern, Pattern::Wild | Pattern::Bind { .. } | Pattern::Deref(_) | Pattern::Or(_)) {
            mode.by_ref |= self.is_reference(&spot);
            spot = self.deref_all(spot)?;
        }
        match pattern {
            Pattern::Wild => Ok(()),
            Pattern::Bind { variable, binding, inner } => {
                if let Some(inner) = inner {
                    self.pattern(inner, spot.clone(), mode)?;
                }
                // Before the 2024 edition, `mut` resets the binding mode.
                let by_ref = *binding != Binding::Value
                    || (mode.by_ref && !self.definition.tree.variables[*variable].mutable);
                let value = if by_ref { self.borrow(spot) } else { self.read(spot)? };
                let home = self.home(*variable, self.type_of(value));
                self.write(home, value)
            }
            Pattern::Deref(inner) => {
                let target = self.deref(spot)?;
                self.pattern(inner, target, Mode { by_ref: false, ..mode })
            }
            Pattern::Equal(Bound::Constant(slot)) => {
                let (_, constant) = self.constant_fact(*slot)?;
                self.equals(&constant, spot, mode)
            }
            Pattern::Equal(bound) => self.within(BinaryOp::Eq, Some(bound), &spot, mode),
            Pattern::Range { start, end, inclusive } => {
                self.within(BinaryOp::Ge, start.as_ref(), &spot, mode)?;
                self.within(if *inclusive { BinaryOp::Le } else { BinaryOp::Lt }, end.as_ref(), &spot, mode)
            }
            Pattern::Or(alternatives) => self.any_of(alternatives, &spot, mode),
            Pattern::Positional { variant, fields } => {
                let name = match variant {
                    VariantName::Written(name) => name,
                    VariantName::Resolved(slot) if let Fact::Variant(name) = self.fact(*slot) => name,
                    VariantName::Resolved(_) => return self.error("this is not a variant"),
                };
                let (variant, record) = self.enter_variant(name, &spot, mode)?;
                let back = record.variants[variant].fields.len() - fields.back.len();
                for (field, pattern) in fields.front.iter().enumerate().chain((back..).zip(&fields.back)) {
                    self.field(&spot, variant, field).and_then(|part| self.pattern(pattern, part, mode))?;
                }
                Ok(())
            }
            Pattern::Named { variant, fields } => {
                let (variant, record) = self.enter_variant(variant, &spot, mode)?;
                for (name, pattern) in fields {
                    let Some(field) = record.variants[variant].field(name) else {
                        return self.error(format!("`{}` has no field `{name}` in kernels", record.name));
                    };
                    self.field(&spot, variant, field).and_then(|part| self.pattern(pattern, part, mode))?;
                }
                Ok(())
            }
            Pattern::Slice(items) => self.sequence(items, &spot, mode),
        }
    }

    fn enter_variant(
        &mut self,
        name: &str,
        spot: &Spot,
        mode: Mode,
    ) -> Flow<(usize, std::sync::Arc<Record>)> {
        let record = self.record("this pattern", spot)?;
        let Some(variant) = record.variant(name) else {
            return self
                .error(format!("`{}` has no variant `{name}`; kernels need its original name", record.name));
        };
        self.require(mode, |this| this.is_variant(spot, variant))?;
        Ok((variant, record))
    }

    fn within(&mut self, op: BinaryOp, bound: Option<&Bound>, spot: &Spot, mode: Mode) -> Flow<()> {
        let Some(bound) = bound else { return Ok(()) };
        self.require(mode, |this| {
            let value = this.read(spot.clone())?;
            let bound = match bound {
                Bound::Literal(text) => {
                    this.scalar_of("a literal pattern", value).and_then(|ty| this.literal(text, ty))?.into()
                }
                Bound::Constant(slot) => {
                    this.constant_fact(*slot).and_then(|(ty, c)| this.constant(&ty, &c))?
                }
            };
            Ok(this.binary(op, value, bound))
        })
    }

    fn equals(&mut self, constant: &Constant, spot: Spot, mode: Mode) -> Flow<()> {
        let spot = self.deref_all(spot)?;
        match constant {
            Constant::Scalar(literal) => self.require(mode, |this| {
                this.read(spot).map(|value| this.binary(BinaryOp::Eq, value, *literal))
            }),
            Constant::Elements(items) => {
                let len = self.len(&spot)?;
                self.require(mode, |this| Ok(this.binary(BinaryOp::Eq, len, Literal::index(items.len()))))?;
                items.iter().enumerate().try_for_each(|(index, item)| {
                    self.element(&spot, Literal::index(index).into())
                        .and_then(|part| self.equals(item, part, mode))
                })
            }
            Constant::Record(variant, fields) => {
                self.require(mode, |this| this.is_variant(&spot, *variant))?;
                fields.iter().enumerate().try_for_each(|(index, field)| {
                    self.field(&spot, *variant, index).and_then(|part| self.equals(field, part, mode))
                })
            }
        }
    }

    fn any_of(&mut self, alternatives: &[Pattern], spot: &Spot, mode: Mode) -> Flow<()> {
        let Some((last, others)) = alternatives.split_last() else { return Ok(()) };
        self.block(|this, matched| {
            for alternative in others {
                this.block(|this, next| {
                    this.pattern(alternative, spot.clone(), Mode { mismatch: Some(next), ..mode })?;
                    this.leave(matched)
                })?;
            }
            this.pattern(last, spot.clone(), mode)
        })
    }

    fn sequence(&mut self, items: &Sequence, spot: &Spot, mode: Mode) -> Flow<()> {
        let (len, named) = (self.len(spot)?, items.front.len() + items.back.len());
        let op = if items.rest.is_some() { BinaryOp::Ge } else { BinaryOp::Eq };
        self.require(mode, |this| Ok(this.binary(op, len, Literal::index(named))))?;
        for (index, pattern) in items.front.iter().enumerate() {
            self.element(spot, Literal::index(index).into())
                .and_then(|part| self.pattern(pattern, part, mode))?;
        }
        for (from_end, pattern) in items.back.iter().rev().enumerate() {
            let index = self.binary(BinaryOp::Sub, len, Literal::index(from_end + 1));
            self.element(spot, index).and_then(|part| self.pattern(pattern, part, mode))?;
        }
        let Some(rest @ Pattern::Bind { binding, .. }) = items.rest.as_deref() else { return Ok(()) };
        let start = Literal::index(items.front.len()).into();
        let middle = match self.held(spot) {
            Some(Type::Array(element, len)) if !mode.by_ref && *binding == Binding::Value => {
                let copies = (0..len - named).map(|index| {
                    let part = self.element(spot, Literal::index(items.front.len() + index).into())?;
                    self.read(part)
                });
                let array = Value::Array(copies.collect::<Flow<_>>()?);
                let array = self.compute(Type::Array(element, len - named), array);
                self.spill(array)
            }
            _ => {
                let count = self.binary(BinaryOp::Sub, len, Literal::index(named));
                Spot::Run(self.subslice(spot, start, count)?)
            }
        };
        self.pattern(rest, middle, mode)
    }
}
