//! The inherent methods of the primitive numbers.
//!
//! Rust prefers these to a trait's method of the same name. Their twins are in traits, which it would not prefer.
//! So a call with one of these names goes in three steps: `x.sqrt_of__()` takes the receiver as the method would,
//! `__inherent()` hides users' traits if that is such a number, and then comes the twin.

use isokern_ir::Scalar;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::Ident;

use super::name_of;

const FLOAT: &str = "abs abs_sub acos acosh asin asinh atan atan2 atanh cbrt ceil clamp classify copysign cos cosh \
    div_euclid exp exp2 exp_m1 floor fract hypot is_finite is_infinite is_nan is_normal is_sign_negative \
    is_sign_positive is_subnormal ln ln_1p log log10 log2 max midpoint min mul_add next_down next_up powf powi recip \
    rem_euclid round round_ties_even signum sin sin_cos sinh sqrt tan tanh to_be_bytes to_bits to_degrees to_le_bytes \
    to_ne_bytes to_radians trunc";

const BITS: &str = "count_ones count_zeros leading_ones leading_zeros reverse_bits rotate_left rotate_right swap_bytes \
    to_be to_be_bytes to_le to_le_bytes to_ne_bytes trailing_ones trailing_zeros unbounded_shl unbounded_shr";

const INTEGER: &str = "abs_diff div_euclid ilog ilog10 ilog2 isqrt midpoint pow rem_euclid checked_ilog checked_ilog10 \
    checked_ilog2 saturating_add saturating_div saturating_mul saturating_pow saturating_sub";

const SIGNED: &str = "abs cast_unsigned checked_isqrt is_negative is_positive saturating_abs saturating_add_unsigned \
    saturating_neg saturating_sub_unsigned signum unsigned_abs";

const UNSIGNED: &str = "borrowing_sub carrying_add carrying_mul carrying_mul_add cast_signed checked_next_multiple_of \
    checked_next_power_of_two checked_signed_diff div_ceil is_multiple_of is_power_of_two next_multiple_of \
    next_power_of_two saturating_add_signed saturating_sub_signed";

/// Each of these goes with each of the operations below.
const OVERFLOW: [&str; 4] = ["checked_", "overflowing_", "strict_", "wrapping_"];
const INTEGER_OPERATIONS: &str = "add div div_euclid mul neg pow rem rem_euclid shl shr sub";
const SIGNED_OPERATIONS: &str = "abs add_unsigned sub_unsigned";
const UNSIGNED_OPERATIONS: &str = "add_signed sub_signed";

fn is_in(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

/// Which kinds of number have an inherent method with some name.
#[derive(Clone, Copy)]
pub struct Kinds {
    float: bool,
    signed: bool,
    unsigned: bool,
}

impl Kinds {
    pub fn of(method: &str) -> Self {
        let operation = OVERFLOW.iter().find_map(|prefix| method.strip_prefix(prefix)).unwrap_or_default();
        let integer = is_in(BITS, method) || is_in(INTEGER, method) || is_in(INTEGER_OPERATIONS, operation);
        Self {
            float: is_in(FLOAT, method),
            signed: integer || is_in(SIGNED, method) || is_in(SIGNED_OPERATIONS, operation),
            unsigned: integer || is_in(UNSIGNED, method) || is_in(UNSIGNED_OPERATIONS, operation),
        }
    }

    pub fn any(self) -> bool {
        self.float || self.signed || self.unsigned
    }

    pub fn includes(self, primitive: &Ident) -> bool {
        match Scalar::named(&primitive.to_string()) {
            None | Some(Scalar::Bool) => false,
            Some(scalar) if scalar.is_float() => self.float,
            Some(scalar) if scalar.is_signed() => self.signed,
            Some(_) => self.unsigned,
        }
    }
}

/// As the constant arguments of a `Receiver`.
impl ToTokens for Kinds {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { float, signed, unsigned } = self;
        tokens.extend(quote!(#float, #signed, #unsigned));
    }
}

/// The method that takes the receiver.
pub fn receiver_name(method: &Ident) -> Ident {
    format_ident!("{}_of__", name_of(method), span = method.span())
}

/// The name of a type that is written as a primitive number.
pub fn primitive(ty: &syn::Type) -> Option<Ident> {
    match ty {
        syn::Type::Group(group) => primitive(&group.elem),
        syn::Type::Path(ty) => {
            let name = ty.path.get_ident()?;
            Scalar::named(&name.to_string()).filter(|&scalar| scalar != Scalar::Bool).map(|_| name.clone())
        }
        _ => None,
    }
}

/// The library's trait with the twins of a float's methods.
pub fn float_methods(primitive: &Ident) -> Option<Ident> {
    let bits = primitive.to_string().strip_prefix('f')?.to_owned();
    Some(format_ident!("F{bits}Methods", span = primitive.span()))
}

/// The library's trait with the twin of one of a number's methods.
pub fn methods_with(primitive: &Ident, method: &str) -> TokenStream {
    if let Some(methods) = float_methods(primitive) {
        return methods.into_token_stream();
    }
    let kinds = Kinds::of(method);
    let is_form = OVERFLOW.iter().chain(&["saturating_"]).any(|prefix| method.starts_with(prefix));
    let family = match (kinds.signed, kinds.unsigned) {
        (true, false) => "Signed",
        (false, _) => "Unsigned",
        _ if is_in(BITS, method) => "Bit",
        _ if is_form && !method.contains("ilog") => "Overflow",
        _ => "Integer",
    };
    let methods = format_ident!("{family}Methods", span = primitive.span());
    quote!(#methods<#primitive>)
}
