//! Arrays of bit fields. Compilers turn them into vector shifts and masks, in which each lane differs.

use crate::features::Feature;
use crate::state::Generator;
use crate::types::Type;

/// The unsigned and the signed integer of each width.
const WIDTHS: [(&str, &str, u32); 4] =
    [("u8", "i8", 8), ("u16", "i16", 16), ("u32", "i32", 32), ("u64", "i64", 64)];

impl Generator<'_> {
    /// Statements that unpack a word into an array, and record it.
    pub fn bit_fields(&mut self, _: &Type) -> Option<String> {
        self.require(Feature::BitFields)?;
        if !self.scope.traces {
            return None;
        }
        let width = self.pick(&[0, 1, 2, 2, 2, 3, 3]);
        let lane_width = if self.chance(75) { width } else { self.rng.usize(..WIDTHS.len()) };
        let lane = if self.chance(75) { WIDTHS[lane_width].1 } else { WIDTHS[lane_width].0 };
        let word = self.name("word");
        let value = self.expr(&Type::Scalar(WIDTHS[width].0));
        let count = self.pick(&[4, 8, 8, 16]);
        let fields: Vec<_> =
            (0..count).map(|_| format!("{} as {lane}", self.bit_field(&word, width))).collect();
        Some(format!("let {word} = {value};\nsee_all(&[{}], t);", fields.join(", ")))
    }

    fn bit_field(&mut self, word: &str, width: usize) -> String {
        let (_, signed, bits) = WIDTHS[width];
        let len = self.pick(&[4, 8, 8, 10, 16, 16, 32]).min(bits - 1);
        let start = if self.chance(70) { 0 } else { self.rng.u32(..=bits - len) };
        let (narrow_unsigned, narrow_signed, _) = WIDTHS[self.rng.usize(..=width)];
        match self.rng.u8(..8) {
            0..3 => format!("(({word} << {}) as {signed} >> {})", bits - len - start, bits - len),
            3 | 4 => format!("({word} >> {start} & {:#x})", (1u64 << len) - 1),
            5 => format!("{word} as {narrow_signed}"),
            6 => format!("{word} as {narrow_unsigned}"),
            _ => word.into(),
        }
    }
}
