//! Arrays of bit fields. Compilers turn them into vector shifts and masks, in which each lane differs.

use crate::features::Feature;
use crate::state::Generator;
use crate::types::Type;

/// The unsigned and the signed integer of each width.
const WIDTHS: [(&str, &str, u32); 4] =
    [("u8", "i8", 8), ("u16", "i16", 16), ("u32", "i32", 32), ("u64", "i64", 64)];

#[derive(Clone, Copy)]
enum Field {
    Signed,
    Masked,
    /// Like those, but not at the low end.
    SignedAbove,
    MaskedAbove,
    Narrowed,
    Whole,
}

const KINDS: [Field; 5] =
    [Field::SignedAbove, Field::MaskedAbove, Field::Narrowed, Field::Masked, Field::Whole];

impl Generator<'_> {
    /// Statements that unpack a word into an array, and record it.
    pub fn bit_fields(&mut self, _: &Type) -> Option<String> {
        self.require(Feature::BitFields)?;
        if !self.scope.traces {
            return None;
        }
        let width = self.pick(&[0, 1, 2, 2, 2, 2, 3]);
        let lane_width = if self.chance(75) { width } else { self.rng.usize(..WIDTHS.len()) };
        let lane = if self.chance(75) { WIDTHS[lane_width].1 } else { WIDTHS[lane_width].0 };
        let word = self.name("word");
        let value = self.expr(&Type::Scalar(WIDTHS[width].0));
        // A compiler prefers a vector where the lanes are of few kinds, and repeat each other.
        let kinds = [Field::Signed, Field::Signed, Field::Masked, self.pick(&KINDS)];
        let distinct: Vec<_> = (0..self.rng.u8(4..9))
            .map(|_| format!("{} as {lane}", self.bit_field(&word, width, &kinds)))
            .collect();
        let fields: Vec<_> = (0..self.pick(&[4, 8, 16, 16])).map(|_| self.pick(&distinct)).collect();
        Some(format!("let {word} = {value};\nsee_all(&[{}], t);", fields.join(", ")))
    }

    fn bit_field(&mut self, word: &str, width: usize, kinds: &[Field]) -> String {
        let (_, signed, bits) = WIDTHS[width];
        let len = self.pick(&[4, 8, 10, 12, 16, 24]).min(bits - 1);
        let start = self.rng.u32(..=bits - len);
        let mask = (1u64 << len) - 1;
        match self.pick(kinds) {
            Field::Signed => format!("(({word} << {0}) as {signed} >> {0})", bits - len),
            Field::Masked => format!("({word} & {mask:#x})"),
            Field::SignedAbove => format!("(({word} << {start}) as {signed} >> {})", bits - len),
            Field::MaskedAbove => format!("({word} >> {start} & {mask:#x})"),
            Field::Narrowed => {
                let (narrow_unsigned, narrow_signed, _) = WIDTHS[self.rng.usize(..=width)];
                format!("{word} as {}", self.pick(&[narrow_unsigned, narrow_signed]))
            }
            Field::Whole => word.into(),
        }
    }
}
