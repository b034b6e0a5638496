//! Places: fields, elements and sub-slices, their bounds checks, and implicit conversions of references.

use super::Flow;
use super::builder::Builder;
use crate::source::{Depth, Fact, Operator};
use crate::tree::{Expr, ExprKind, Slot};
use crate::*;

/// A place with its type.
#[derive(Clone)]
pub(super) enum Spot {
    Sized(Place, Type),
    /// The elements behind this slice.
    Run(Operand),
}

/// The depth of a type that is known in full; `None` while it is a hole.
pub(super) fn depth_of(ty: &Type) -> Option<Depth> {
    match ty {
        Type::Hole(_) => None,
        Type::Pointer(target) => depth_of(target).map(|d| Depth { references: d.references + 1, ..d }),
        Type::Slice(_) => Some(Depth { references: 1, mutable: false, slice: true, target: None }),
        _ => Some(Depth { references: 0, mutable: false, slice: false, target: None }),
    }
}

impl Builder<'_, '_> {
    /// The place that `expr` names, or a temporary with its value.
    pub fn place(&mut self, expr: &Expr, mutable: bool) -> Flow<Spot> {
        let outer = std::mem::replace(&mut self.at, expr.at);
        let spot = match &expr.kind {
            ExprKind::Variable(variable) => match self.variables.get(variable) {
                Some(spot) => Ok(spot.clone()),
                None => self.error("this variable has no value here"),
            },
            ExprKind::Captured(inner, _) => self.place(inner, mutable),
            ExprKind::Constant(slot) | ExprKind::Named(slot)
                if !mutable && matches!(self.definition.facts[*slot], Fact::Constant(..)) =>
            {
                self.constant_place(*slot)
            }
            ExprKind::Deref(pointer) => self.place(pointer, mutable).and_then(|spot| self.deref(spot)),
            ExprKind::Field(base, name) => {
                self.place(base, mutable).and_then(|spot| self.named_field(spot, name))
            }
            ExprKind::Index(base, index, slots) => {
                self.indexed(base, index, slots[usize::from(mutable)], mutable)
            }
            _ => self.value(expr).map(|value| self.spill(value)),
        };
        self.at = outer;
        spot
    }

    /// The place of a temporary.
    pub fn spill(&mut self, value: Operand) -> Spot {
        let local = if let Operand::Local(local) = value { local } else { self.variable(value) };
        Spot::Sized(Root::Local(local).into(), self.type_of(value))
    }

    /// The type of what a place holds; `None` for the elements behind a slice.
    pub fn held(&self, spot: &Spot) -> Option<Type> {
        if let Spot::Sized(_, ty) = spot { Some(self.resolve(ty)) } else { None }
    }

    pub fn sized(&mut self, spot: Spot) -> Flow<(Place, Type)> {
        match spot {
            Spot::Sized(place, ty) => Ok((place, self.resolve(&ty))),
            Spot::Run(_) => self.error("a slice can only be used through a reference"),
        }
    }

    pub fn read(&mut self, spot: Spot) -> Flow<Operand> {
        let (place, ty) = self.sized(spot)?;
        Ok(self.compute(ty, Value::Read(place)))
    }

    pub fn write(&mut self, spot: Spot, value: Operand) -> Flow<()> {
        let (place, ty) = self.sized(spot)?;
        let value = self.convert(value, &ty)?;
        self.emit(Statement::Write(place, value));
        Ok(())
    }

    pub fn borrow(&mut self, spot: Spot) -> Operand {
        match spot {
            Spot::Sized(place, ty) => self.compute(ty.pointer(), Value::Address(place)),
            Spot::Run(slice) => slice,
        }
    }

    pub fn deref(&mut self, spot: Spot) -> Flow<Spot> {
        let pointer = self.read(spot)?;
        self.target(pointer)
    }

    /// What a pointer or slice points at.
    pub fn target(&mut self, pointer: Operand) -> Flow<Spot> {
        match (self.type_of(pointer), pointer) {
            (Type::Pointer(ty), Operand::Local(local)) => {
                Ok(Spot::Sized(Root::Deref(local).into(), (*ty).clone()))
            }
            (Type::Slice(_), _) => Ok(Spot::Run(pointer)),
            (ty, _) => self.unsupported("`*`", &ty),
        }
    }

    pub fn is_reference(&self, spot: &Spot) -> bool {
        matches!(self.held(spot), Some(Type::Pointer(_) | Type::Slice(_)))
    }

    pub fn deref_all(&mut self, mut spot: Spot) -> Flow<Spot> {
        while self.is_reference(&spot) {
            spot = self.deref(spot)?;
        }
        Ok(spot)
    }

    /// What `value` leads to through any references.
    pub fn referent(&mut self, value: Operand) -> Flow<Spot> {
        let spot = self.spill(value);
        self.deref_all(spot)
    }

    pub fn record(&mut self, what: &str, spot: &Spot) -> Flow<std::sync::Arc<Record>> {
        match self.sized(spot.clone())?.1 {
            Type::Record(record) => Ok(record),
            ty => self.unsupported(what, &ty),
        }
    }

    pub fn field(&mut self, spot: &Spot, variant: usize, field: usize) -> Flow<Spot> {
        let record = self.record("a field", spot)?;
        let (mut place, _) = self.sized(spot.clone())?;
        place.path.push(Step::Field(variant, field));
        let part = Spot::Sized(place, record.variants[variant].fields[field].ty.clone());
        if record.identity == Identity::Captures { self.captured(part) } else { Ok(part) }
    }

    pub fn named_field(&mut self, base: Spot, name: &str) -> Flow<Spot> {
        let base = self.deref_all(base)?;
        let record = self.record("a field", &base)?;
        match record.variants[0].field(name) {
            Some(field) => self.field(&base, 0, field),
            None => self
                .error(format!("`{}` has no field `{name}`, and kernels do not follow `Deref`", record.name)),
        }
    }

    /// The number of elements of an array or slice.
    pub fn len(&mut self, spot: &Spot) -> Flow<Operand> {
        match spot {
            Spot::Run(slice) => Ok(self.compute(Type::INDEX, Value::Len(*slice))),
            Spot::Sized(_, ty) => match self.resolve(ty) {
                Type::Array(_, len) => Ok(Literal::index(len).into()),
                ty => self.unsupported("indexing", &ty),
            },
        }
    }

    /// An element of an array or slice, unchecked.
    pub fn element(&mut self, spot: &Spot, index: Operand) -> Flow<Spot> {
        match (spot, self.held(spot)) {
            (Spot::Sized(place, _), Some(Type::Array(element, _))) => {
                let mut place = place.clone();
                place.path.push(Step::Index(index));
                Ok(Spot::Sized(place, (*element).clone()))
            }
            (Spot::Run(slice), _) if let Type::Slice(element) = self.type_of(*slice) => {
                let pointer = self.compute(Type::Pointer(element), Value::Element(*slice, index));
                self.target(pointer)
            }
            (_, ty) => self.unsupported("indexing", &ty.unwrap_or(Type::Unknown)),
        }
    }

    /// The slice of `len` elements from `start`, unchecked.
    pub fn subslice(&mut self, spot: &Spot, start: Operand, len: Operand) -> Flow<Operand> {
        let first = self.element(spot, start)?;
        let (place, ty) = self.sized(first)?;
        let address = self.compute(ty.clone().pointer(), Value::Address(place));
        Ok(self.compute(ty.slice(), Value::Slice(address, len)))
    }

    fn indexed(&mut self, base: &Expr, index: &Expr, operator: Slot, mutable: bool) -> Flow<Spot> {
        let first = self.body.len();
        let base = self.place(base, mutable)?;
        let mut base = self.deref_all(base)?;
        let index = self.value(index)?;
        let borrows_base =
            self.type_of(index) != Type::INDEX || matches!(self.fact(operator), Fact::Callee(_));
        if borrows_base && !mutable {
            base = self.promote(base, first)?;
        }
        if let Fact::Callee(callee) = self.fact(operator) {
            let base = self.borrow(base);
            let element = self.call(callee, vec![base, index])?;
            return self.target(element);
        }
        let len = self.len(&base)?;
        if self.type_of(index) == Type::INDEX {
            let outside = self.binary(BinaryOp::Ge, index, len);
            let message = ["index out of bounds: the len is ", " but the index is ", ""];
            self.fail_if(outside, &message, &[len, index])?;
            return self.element(&base, index);
        }
        let (start, last, inclusive) = self.bounds(index, len)?;
        let out_of_range = " out of range for slice of length ";
        let outside = self.binary(BinaryOp::Gt, start, len);
        self.fail_if(outside, &["range start index ", out_of_range, ""], &[start, len])?;
        let outside = self.binary(if inclusive { BinaryOp::Ge } else { BinaryOp::Gt }, last, len);
        self.fail_if(outside, &["range end index ", out_of_range, ""], &[last, len])?;
        let end = self.binary(BinaryOp::Add, last, Literal::index(inclusive.into()));
        let reversed = self.binary(BinaryOp::Gt, start, end);
        self.fail_if(reversed, &["slice index starts at ", " but ends at ", ""], &[start, end])?;
        let len = self.binary(BinaryOp::Sub, end, start);
        Ok(Spot::Run(self.subslice(&base, start, len)?))
    }

    /// A range's start and end within `len` elements, and whether the end is included.
    pub fn bounds(&mut self, range: Operand, len: Operand) -> Flow<(Operand, Operand, bool)> {
        let range = self.spill(range);
        let record = self.record("indexing by this", &range)?;
        let mut bound = |name, default| match record.variants[0].field(name) {
            Some(field) => self.field(&range, 0, field).and_then(|spot| self.read(spot)),
            None => Ok(default),
        };
        Ok((
            bound("start", Literal::index(0).into())?,
            bound("end", len)?,
            record.name.ends_with("Inclusive"),
        ))
    }

    /// The value of a place as a type of this depth: borrowed, dereferenced or made a slice, as rustc
    /// does implicitly.
    pub fn adjust(&mut self, mut spot: Spot, wanted: Option<Depth>) -> Flow<Operand> {
        let Some(wanted) = wanted else { return self.read(spot) };
        let value = loop {
            let references = match self.held(&spot) {
                Some(ty) => depth_of(&ty).map_or(wanted.references, |depth| depth.references),
                None => 0,
            };
            match references.cmp(&wanted.references) {
                std::cmp::Ordering::Greater => spot = self.deref(spot)?,
                std::cmp::Ordering::Equal => break self.read(spot)?,
                std::cmp::Ordering::Less => break self.borrow(spot),
            }
        };
        if !wanted.slice
            || !matches!(self.type_of(value), Type::Pointer(ty) if matches!(*ty, Type::Array(..)))
        {
            return Ok(value);
        }
        let array = self.target(value)?;
        let len = self.len(&array)?;
        self.subslice(&array, Literal::index(0).into(), len)
    }

    /// The same for a value, which is left alone if it fits.
    pub fn coerce(&mut self, value: Operand, wanted: Option<Depth>) -> Flow<Operand> {
        if let Some(target) = wanted.and_then(|wanted| wanted.target) {
            self.refuse_deref(&self.type_of(value), target)?;
        }
        match (depth_of(&self.type_of(value)), wanted) {
            (Some(has), Some(wanted)) if (has.references, has.slice) != (wanted.references, wanted.slice) => {
                let spot = self.spill(value);
                self.adjust(spot, Some(wanted))
            }
            _ => Ok(value),
        }
    }

    /// Refuses a value that rustc has turned into a `target` through `Deref`.
    fn refuse_deref(&self, ty: &Type, target: &str) -> Flow<()> {
        match (ty, self.implementation(Operator::Deref, ty, None)) {
            (Type::Pointer(inner), _) => self.refuse_deref(inner, target),
            (_, Fact::Derefs(name)) if name != target => {
                self.error(format!("`{ty}` is used as another type here, and kernels do not follow `Deref`"))
            }
            _ => Ok(()),
        }
    }

    /// `value` as a `ty`.
    pub fn convert(&mut self, value: Operand, ty: &Type) -> Flow<Operand> {
        let value = self.coerce(value, depth_of(&self.resolve(ty)))?;
        self.unify(&self.type_of(value), ty)?;
        Ok(value)
    }
}
