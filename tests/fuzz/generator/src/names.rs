//! Names that the standard library has too, or that break its conventions. No two lists share one, but for methods.
//!
//! Those that kernels refuse are left out: the prelude's for functions and structs, an operator's for a trait, and
//! capitals for modules, imports and the bindings of patterns.

use crate::features::Feature;
use crate::state::Generator;
use crate::text::DEVICE;
use crate::types::Type;

pub const STRUCTS: [&str; 6] = ["pair", "Range", "RangeInclusive", "Cell", "Wrapping", "POINT"];
pub const ENUMS: [&str; 5] = ["Result", "Ordering", "kind", "Box", "STATE"];
pub const VARIANTS: [&str; 10] =
    ["None", "Some", "Ok", "Err", "Less", "left", "up_down", "MAX", "new", "Default"];
pub const FUNCTIONS: [&str; 8] = ["Butterfly", "FFT", "J0", "Less", "Reverse", "min", "swap", "try_from"];
pub const ALIASES: [&str; 3] = ["identity", "zip", "repeat"];
pub const MODULES: [&str; 5] = ["cmp", "mem", "array", "iter", "slice"];
pub const IN_MODULES: [&str; 5] = ["max", "replace", "take", "from_fn", "default"];
pub const TRAITS: [&str; 5] = ["Real", "Float", "Error", "Hash", "Read"];
pub const METHODS: [&str; 11] =
    ["sqrt", "exp", "abs", "min", "max", "floor", "pow", "len", "map", "next", "Norm"];
pub const OF_FLOATS: [&str; 3] = ["sqrt", "abs", "floor"];
pub const VARIABLES: [&str; 3] = ["v", "V", "Value"];
const CONSTANTS: [&str; 6] = ["origin", "half_way", "Origin", "Pi", "NONE", "nan"];
const WITHOUT_ARGUMENTS: [&str; 3] = ["empty", "once", "Zero"];

impl Generator<'_> {
    /// One of the names that the case has not used yet, or else a numbered one.
    pub fn name_among(&mut self, names: &[&'static str], prefix: &str) -> String {
        let name = self.pick(names);
        if self.taken_names.contains(&name) {
            return self.name(prefix);
        }
        self.taken_names.push(name);
        name.into()
    }

    /// The same, in a case that has odd names.
    pub fn odd_name(&mut self, names: &[&'static str], prefix: &str) -> String {
        if self.has(Feature::Names) { self.name_among(names, prefix) } else { self.name(prefix) }
    }

    pub fn variable_name(&mut self) -> String {
        self.name(self.variable_prefix)
    }

    /// A constant that is also a valid pattern.
    pub fn named_constant(&mut self, ty: &Type) -> Option<String> {
        self.require(Feature::Names)?;
        let name = self.name_among(&CONSTANTS, "Constant");
        let value = self.constant(ty).replace("NAN", "MAX");
        self.items += &format!("const {name}: {ty} = {value};\n");
        Some(name)
    }

    pub fn call_without_arguments(&mut self, ty: &Type) -> Option<String> {
        self.require(Feature::Names)?;
        let name = self.name_among(&WITHOUT_ARGUMENTS, "Make");
        let value = self.constant(ty);
        self.items += &format!("{DEVICE}fn {name}() -> {ty} {{ {value} }}\n");
        Some(format!("{name}()"))
    }

    /// Looks for a borrowed constant, such as `&Tag::None`, among some values.
    pub fn contains(&mut self, _: &Type) -> Option<String> {
        self.require(Feature::Names)?;
        let ty = self.pick(&self.family.enums());
        let first = self.expr(&ty);
        let second = self.leaf(&ty);
        Some(format!("[{first}, {second}].contains(&{})", self.constant(&ty)))
    }
}
