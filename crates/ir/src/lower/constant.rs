//! Literals and the values that the host has worked out.

use super::Flow;
use super::builder::Builder;
use super::holes::Origin;
use super::place::Spot;
use crate::source::Fact;
use crate::tree::{NumberType, Slot};
use crate::*;

/// Longer arrays are copied from a table, and shorter ones are built from literals.
const MAX_INLINE_ELEMENTS: usize = 16;

fn has_pointers(ty: &Type) -> bool {
    ty.contains(&|ty| matches!(ty, Type::Pointer(_) | Type::Slice(_)))
}

impl Builder<'_, '_> {
    pub fn number_type(&mut self, ty: NumberType) -> Flow<Scalar> {
        let mut inferred = |slot| match self.type_fact(slot) {
            Type::Scalar(scalar) => Ok(scalar),
            ty => self.unsupported("a number", &ty),
        };
        match ty {
            NumberType::Known(scalar) => Ok(scalar),
            NumberType::Inferred(slot) => inferred(slot),
            NumberType::UnderCast(slot, default) => inferred(slot)
                .map(|target| if target.is_float() == default.is_float() { target } else { default }),
        }
    }

    pub fn literal(&mut self, text: &str, ty: Scalar) -> Flow<Literal> {
        Literal::parse(ty, text).map_or_else(|| self.error(format!("`{text}` is not a {ty:?}")), Ok)
    }

    pub fn constant_fact(&mut self, slot: Slot) -> Flow<(Type, Constant)> {
        match self.fact(slot) {
            Fact::Constant(ty, constant) => Ok((self.open(&ty, Origin::Slot(slot)), constant)),
            _ => self.error(
                "the type of this constant is not known here; give its type parameters the bound `Value`",
            ),
        }
    }

    /// The place of a constant that is only read. One with references is built where it is used.
    pub fn constant_place(&mut self, slot: Slot) -> Flow<Spot> {
        let (ty, constant) = self.constant_fact(slot)?;
        if has_pointers(&ty) || ty.contains(&|part| matches!(part, Type::Hole(_))) {
            let value = self.constant(&ty, &constant)?;
            return Ok(self.spill(value));
        }
        self.stored(ty, constant)
    }

    /// A place that holds the constant for as long as the thread runs.
    pub fn stored(&mut self, ty: Type, constant: Constant) -> Flow<Spot> {
        // A hole may yet turn out to be a reference.
        self.shared.holes.assume_all_empty(&ty);
        if has_pointers(&ty) {
            return self.table_with_references(ty, constant);
        }
        let (statics, table) = (&mut self.shared.output.statics, (ty.clone(), constant));
        let index = statics.iter().position(|known| *known == table).unwrap_or_else(|| {
            statics.push(table);
            statics.len() - 1
        });
        Ok(Spot::Sized(Root::Static(index).into(), ty))
    }

    pub fn constant(&mut self, ty: &Type, constant: &Constant) -> Flow<Operand> {
        let value = match (ty, constant) {
            (Type::Pointer(target), _) => {
                let spot = self.stored((**target).clone(), constant.clone())?;
                return Ok(self.borrow(spot));
            }
            (Type::Slice(element), Constant::Elements(items)) => {
                let spot = self.stored(Type::Array(element.clone(), items.len()), constant.clone())?;
                return self.subslice(&spot, Literal::index(0).into(), Literal::index(items.len()).into());
            }
            (_, Constant::Scalar(literal)) => return Ok((*literal).into()),
            (Type::Array(_, len), _) if *len > MAX_INLINE_ELEMENTS && !has_pointers(ty) => {
                let spot = self.stored(ty.clone(), constant.clone())?;
                return self.read(spot);
            }
            (Type::Array(element, _), Constant::Elements(items)) => {
                Value::Array(items.iter().map(|item| self.constant(element, item)).collect::<Flow<_>>()?)
            }
            (Type::Record(record), Constant::Record(variant, values)) => {
                let fields = record.variants[*variant].fields.iter().zip(values);
                let fields = fields.map(|(field, value)| self.constant(&field.ty, value));
                Value::Record(*variant, fields.collect::<Flow<_>>()?)
            }
            _ => return self.unsupported("a constant", ty),
        };
        Ok(self.compute(ty.clone(), value))
    }
}
