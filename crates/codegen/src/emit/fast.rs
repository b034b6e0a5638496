//! Under fast maths, a GPU's own elementary functions stand in for the portable ones.

use isokern_core::backend::is_library_file;
use isokern_ir::Function;

/// Those that have one name in Rust and in C.
const SAME_NAME: &str =
    "sin cos tan asin acos atan atan2 exp exp2 log2 log10 cbrt hypot sinh cosh tanh asinh acosh atanh";

/// The expression in C's terms that gives a function's result from its parameters, if it is one of isokern's own.
pub fn native(function: &Function, parameters: &[String]) -> Option<String> {
    let float = function.locals[..function.params].first()?.ty.scalar().filter(|ty| ty.is_float())?;
    let call = |name: &str| format!("IK_F{}({name})({})", float.bits(), parameters.join(", "));
    Some(match function.name.as_str() {
        _ if !is_library_file(function.start().file) => return None,
        "sin_cos" => format!("{{{}, {}}}", call("sin"), call("cos")),
        "ln" => call("log"),
        "ln_1p" => call("log1p"),
        "exp_m1" => call("expm1"),
        "powf" => call("pow"),
        name => call(SAME_NAME.split(' ').find(|&known| known == name)?),
    })
}
