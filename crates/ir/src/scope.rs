//! The types of operands and places.

use crate::*;

/// What is wrong with a part of a module.
pub(crate) type Checked<T = ()> = Result<T, String>;

/// A function of a module that may be malformed.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
}

/// A place, with all that its types say about it.
pub struct Route<'a> {
    /// The type of its root.
    pub whole: &'a DeviceType,
    /// One for each step.
    pub parts: Vec<Part<'a>>,
}

/// The part of a value that a [`Step`] leads to.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Part<'a> {
    Field { variant: usize, number: usize, field: &'a DeviceField },
    Element { index: Operand, len: usize, ty: &'a DeviceType },
}

impl<'a> Part<'a> {
    /// Its type.
    pub fn ty(self) -> &'a DeviceType {
        match self {
            Self::Field { field, .. } => &field.ty,
            Self::Element { ty, .. } => ty,
        }
    }
}

impl<'a> Route<'a> {
    /// The type of what the place holds.
    pub fn ty(&self) -> &'a DeviceType {
        self.parts.last().map_or(self.whole, |part| part.ty())
    }
}

impl<'a> Scope<'a> {
    pub fn local(self, local: LocalId) -> Checked<&'a DeviceType> {
        let found = self.function.locals.get(local);
        found.map(|local| &local.ty).ok_or_else(|| format!("there is no local v{local}"))
    }

    pub fn type_of(self, operand: Operand) -> Checked<DeviceType> {
        match operand {
            Operand::Local(local) => self.local(local).cloned(),
            Operand::Literal(literal) => Ok(literal.ty.into()),
        }
    }

    pub fn scalar_of(self, operand: Operand) -> Checked<Scalar> {
        let ty = self.type_of(operand)?;
        ty.scalar().ok_or_else(|| format!("`{ty}` is not a scalar"))
    }

    /// The type of what the pointer in a local points at.
    pub fn target_of(self, local: LocalId) -> Checked<&'a DeviceType> {
        match self.local(local)? {
            DeviceType::Pointer(target) => Ok(target),
            ty => Err(format!("`{ty}` is not a pointer")),
        }
    }

    /// The type of the elements of the slice in a local.
    pub fn element_of(self, local: LocalId) -> Checked<&'a DeviceType> {
        match self.local(local)? {
            DeviceType::Slice(element) => Ok(element),
            ty => Err(format!("`{ty}` is not a slice")),
        }
    }

    pub fn variant_of(self, local: LocalId, variant: usize) -> Checked<&'a DeviceVariant> {
        variant_in(self.local(local)?, variant)
    }

    pub fn route(self, place: &Place) -> Checked<Route<'a>> {
        let whole = match place.root {
            Root::Local(local) => self.local(local)?,
            Root::Deref(local) => self.target_of(local)?,
            Root::Static(index) => {
                &self.module.statics.get(index).ok_or_else(|| format!("there is no static {index}"))?.0
            }
            Root::Shared => &self.module.shared,
        };
        let mut route = Route { whole, parts: Vec::new() };
        for &step in &place.path {
            route.parts.push(part_of(route.ty(), step)?);
        }
        Ok(route)
    }
}

fn variant_in(ty: &DeviceType, variant: usize) -> Checked<&DeviceVariant> {
    let DeviceType::Record(record) = ty else { return Err(format!("`{ty}` is not a record")) };
    record.variants.get(variant).ok_or_else(|| format!("`{ty}` has no variant {variant}"))
}

fn part_of(whole: &DeviceType, step: Step) -> Checked<Part<'_>> {
    match (step, whole) {
        (Step::Field(variant, number), _) => {
            let field = variant_in(whole, variant)?.fields.get(number);
            let field = field.ok_or_else(|| format!("`{whole}` has no field {number}"))?;
            Ok(Part::Field { variant, number, field })
        }
        (Step::Index(index), DeviceType::Array(ty, len)) => Ok(Part::Element { index, len: *len, ty }),
        (Step::Index(_), _) => Err(format!("`{whole}` is not an array")),
    }
}

/// A function of a [`Program`]. It answers, for the function's own statements, what the validator has asked of them.
#[derive(Clone, Copy)]
pub struct Typed<'a>(Scope<'a>);

fn validated<T>(answer: Checked<T>) -> T {
    answer.expect("the validator has asked the same")
}

impl Program {
    /// The types in one of its functions.
    pub fn typed(&self, id: FunctionId) -> Typed<'_> {
        Typed(Scope { module: self, function: &self.functions[id] })
    }
}

impl<'a> Typed<'a> {
    /// The type of an operand.
    pub fn type_of(self, operand: Operand) -> DeviceType {
        validated(self.0.type_of(operand))
    }

    /// The type of an operand that is used as a scalar.
    pub fn scalar_of(self, operand: Operand) -> Scalar {
        validated(self.0.scalar_of(operand))
    }

    /// The type behind a local that is used as a pointer.
    pub fn target_of(self, local: LocalId) -> &'a DeviceType {
        validated(self.0.target_of(local))
    }

    /// The type of the elements of a local that is used as a slice.
    pub fn element_of(self, local: LocalId) -> &'a DeviceType {
        validated(self.0.element_of(local))
    }

    /// The variant that a local is set to.
    pub fn variant_of(self, local: LocalId, variant: usize) -> &'a DeviceVariant {
        validated(self.0.variant_of(local, variant))
    }

    /// The types along a place.
    pub fn route(self, place: &Place) -> Route<'a> {
        validated(self.0.route(place))
    }
}
