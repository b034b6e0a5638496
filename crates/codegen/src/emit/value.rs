//! The values that a local can be set to.

use isokern_core::backend::DIVERGENT_BARRIER;
use isokern_ir::*;

use super::function::{Writer, name};
use super::literal::literal;
use super::types::{self, field_of, scalar};

/// NVRTC follows each element of an array that it has seen filled, which takes it minutes for a large one.
const MOST_INLINE_FILL_BYTES: usize = 4 << 10;
/// No longer array stays in registers.
const MOST_LISTED: usize = 32;

/// The unsigned type, at least as wide as `int`, in which an integer's arithmetic wraps.
fn word(ty: Scalar) -> &'static str {
    if ty.bits() > 32 { "u64" } else { "u32" }
}

/// An integer expression as a value of `ty`, which may be narrower.
fn narrowed(ty: Scalar, value: String) -> String {
    if ty.bits() == 16 { as_written(ty, value) } else { format!("({})({value})", scalar(ty)) }
}

/// A 32-bit expression as a value of `ty`, which NVRTC does not merge with the operations that use it.
fn as_written(ty: Scalar, value: String) -> String {
    format!("({})IK_AS_WRITTEN({value})", scalar(ty))
}

/// Whether an operation may give the negative of a 32-bit variable, or its sign in every bit. NVRTC makes absolute values
/// of those, and the assembler gets the one of `i32::MIN` wrong.
fn may_be_part_of_abs(op: BinaryOp, ty: Scalar, left: Operand, right: Operand) -> bool {
    match (op, ty, right) {
        (BinaryOp::Sub, Scalar::I32, Operand::Local(_)) => true,
        (BinaryOp::Sub, Scalar::U32, Operand::Local(_)) => is_literal(left, 0),
        (BinaryOp::Shr, Scalar::I32, _) => is_literal(right, 31),
        _ => false,
    }
}

fn is_literal(operand: Operand, bits: u64) -> bool {
    matches!(operand, Operand::Literal(value) if value.bits == bits)
}

/// `AtomicLoad` as `ik_atomic_load`.
fn prelude_name(intrinsic: Intrinsic) -> String {
    let lower = |c: char| if c.is_uppercase() { format!("_{}", c.to_lowercase()) } else { c.into() };
    format!("ik{}", format!("{intrinsic:?}").chars().map(lower).collect::<String>())
}

impl Writer<'_> {
    /// The pointer to a well-aligned struct of which a place is the only field. NVRTC forgets the alignment, and so
    /// the 128-bit loads, if it is asked for the field alone.
    fn aligned_whole(&self, Place { root, path }: &Place) -> Option<String> {
        let (&Root::Deref(pointer), [Step::Field(0, 0)]) = (root, &path[..]) else { return None };
        let DeviceType::Record(record) = self.typed.target_of(pointer) else { return None };
        (record.align >= 16 && record.variants[0].fields.len() == 1).then(|| self.local(pointer))
    }

    /// The statements that give a local its value, if there is anything to do.
    pub(super) fn set(&mut self, local: LocalId, value: &Value, location: Location) -> Option<String> {
        let (target, ty) = (self.local(local), self.function.locals[local].ty.clone());
        let type_name = types::name(&ty);
        let expression = match value {
            Value::Call(callee, args) => {
                format!(
                    "{}({})",
                    name(self.program, *callee),
                    [vec!["context".into()], self.list(args)].concat().join(", ")
                )
            }
            Value::Intrinsic(op, args) => self.intrinsic(*op, args, local, location)?,
            _ if ty.is_empty() => return None,
            Value::Read(place) if let Some(whole) = self.aligned_whole(place) => {
                return Some(format!("{{ auto whole = *{whole}; {target} = whole.f0; }}"));
            }
            Value::Read(place) => self.place(place)?,
            Value::Tag(place) => format!("{}.tag", self.place(place)?),
            Value::Address(place) => match self.place(place) {
                Some(place) => format!("({type_name})&{place}"),
                None => format!("({type_name})IK_NOWHERE"),
            },
            Value::Unary(op, operand) => self.unary(*op, *operand),
            Value::Binary(op, left, right) => self.binary(*op, *left, *right),
            Value::Cast(operand) if self.typed.scalar_of(*operand).is_float() && !ty.scalar()?.is_float() => {
                return Some(format!("ik_saturate({target}, {});", self.operand(*operand)));
            }
            Value::Cast(operand) => narrowed(ty.scalar()?, self.operand(*operand)),
            Value::Record(variant, fields) => return Some(self.record(local, &ty, *variant, fields)),
            Value::Array(items) => format!("{type_name}{{{{{}}}}}", self.list(items).join(", ")),
            Value::Repeat(item) if ty.size() > MOST_INLINE_FILL_BYTES => {
                return Some(format!("ik_fill({target}, {});", self.operand(*item)));
            }
            // After a loop over such an array, NVRTC would store it to memory for nothing.
            Value::Repeat(item)
                if let DeviceType::Array(_, len @ ..=MOST_LISTED) = ty
                    && types::is_compound_array(&ty) =>
            {
                format!("{type_name}{{{{{}}}}}", vec![self.operand(*item); len].join(", "))
            }
            Value::Repeat(item) => {
                return Some(format!("for (auto& item : {target}.at) item = {};", self.operand(*item)));
            }
            Value::Slice(start, len) => format!("{type_name}{{{}}}", self.list(&[*start, *len]).join(", ")),
            Value::Len(slice) => format!("{}.len", self.operand(*slice)),
            Value::Element(slice, _) if matches!(&ty, DeviceType::Pointer(element) if element.is_empty()) => {
                format!("{}.start", self.operand(*slice))
            }
            Value::Element(slice, index) => {
                format!("{}.start + {}", self.operand(*slice), self.operand(*index))
            }
        };
        Some(if ty.is_empty() { format!("{expression};") } else { format!("{target} = {expression};") })
    }

    fn record(&self, local: LocalId, ty: &DeviceType, variant: usize, fields: &[Operand]) -> String {
        let target = self.local(local);
        let tag = self.typed.variant_of(local, variant).tag.map(literal);
        let mut parts: Vec<_> = tag.map(|tag| format!("{target} = {{{tag}}};")).into_iter().collect();
        for (field, &value) in
            fields.iter().enumerate().filter(|(_, value)| !self.typed.type_of(**value).is_empty())
        {
            parts.push(format!("{target}.{} = {};", field_of(ty, variant, field), self.operand(value)));
        }
        parts.join(" ")
    }

    fn unary(&self, op: UnaryOp, operand: Operand) -> String {
        let (ty, value) = (self.typed.scalar_of(operand), self.operand(operand));
        match op {
            UnaryOp::Neg if ty.is_float() => format!("-{value}"),
            UnaryOp::Neg if ty.bits() == 32 && matches!(operand, Operand::Local(_)) => {
                as_written(ty, format!("0 - (u32){value}"))
            }
            UnaryOp::Neg => narrowed(ty, format!("0 - ({}){value}", word(ty))),
            UnaryOp::Not if ty == Scalar::Bool => format!("!{value}"),
            UnaryOp::Not => format!("({})~{value}", scalar(ty)),
        }
    }

    pub(super) fn binary(&self, op: BinaryOp, left: Operand, right: Operand) -> String {
        use BinaryOp::*;
        let (ty, a, b) = (self.typed.scalar_of(left), self.operand(left), self.operand(right));
        let (name, word, mask) = (scalar(ty), word(ty), ty.bits() - 1);
        let sign = op.sign();
        match op {
            Rem if ty.is_float() => format!("ik_remainder({a}, {b})"),
            Div if ty == Scalar::F32 && is_literal(left, 1f32.to_bits().into()) => {
                format!("ik_reciprocal({b})")
            }
            Lt | Le | Gt | Ge if ty.is_float() || ty.bits() < 32 => format!("IK_COMPARED({a}) {sign} {b}"),
            Lt | Le | Gt | Ge if ty == Scalar::I32 && is_literal(right, 0) => {
                format!("IK_COMPARED({a}) {sign} 0")
            }
            _ if ty.is_float() || op.is_comparison() => format!("{a} {sign} {b}"),
            Sub if may_be_part_of_abs(op, ty, left, right) => as_written(ty, format!("(u32){a} - (u32){b}")),
            Shr if may_be_part_of_abs(op, ty, left, right) => as_written(ty, format!("{a} >> 31")),
            Add | Sub | Mul => narrowed(ty, format!("({word}){a} {sign} ({word}){b}")),
            Div => narrowed(ty, format!("{a} / {b}")),
            Shl => format!("({name})(({word}){a} << ((u32){b} & {mask}))"),
            Shr => format!("({name})({a} >> ((u32){b} & {mask}))"),
            _ => format!("({name})({a} {sign} {b})"),
        }
    }

    fn intrinsic(
        &mut self,
        op: Intrinsic,
        operands: &[Operand],
        result: LocalId,
        location: Location,
    ) -> Option<String> {
        use Intrinsic::*;
        let (args, prints) = (self.list(operands), !self.program.prints.is_empty());
        if op == PhaseBegin && prints {
            self.line("ik_name_phase(context);".into());
        }
        Some(match op {
            Load => (!self.function.locals[result].ty.is_empty()).then(|| format!("ik_load({})", args[0]))?,
            Store => (!self.typed.type_of(operands[1]).is_empty())
                .then(|| format!("ik_store({}, {})", args[0], args[1]))?,
            Regroup => format!("({}){}", types::name(&self.function.locals[result].ty), args[0]),
            WarpScratch => format!("ik_warp_scratch<{}>()", types::name(self.typed.element_of(result))),
            PhaseBegin if !self.program.effects.reads_between_phases && !prints => return None,
            Barrier | BarrierCount | PhaseBegin | PhaseEnd => {
                self.sites.push(Site {
                    location,
                    pieces: vec![DIVERGENT_BARRIER.into()],
                    values: Vec::new(),
                });
                let name = prelude_name(if op == BarrierCount { op } else { Barrier });
                format!(
                    "{name}({})",
                    [vec![format!("context, {}", self.sites.len() - 1)], args].concat().join(", ")
                )
            }
            _ => format!("{}({})", prelude_name(op), args.join(", ")),
        })
    }
}
