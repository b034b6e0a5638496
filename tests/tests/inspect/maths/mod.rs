//! Fast maths replaces isokern's elementary functions, and nothing else.

use isokern::prelude::*;

use crate::{cpp, ir};

/// It has the name, the signature and the folder's name of isokern's own.
#[device]
fn exp(x: f32) -> f32 {
    x + 1.0
}

struct Own;

#[kernel]
impl Kernel for Own {
    const FAST_MATHS: bool = true;

    fn thread(_: Thread, x: f32, result: &[Scatter<f32>]) {
        result[0].set(exp(x));
    }
}

#[test]
fn a_users_function_is_not_replaced() {
    let text = ir(&entry!(Own));
    assert!(text.contains("fn exp#") && !text.contains("#[maths"), "{text}");
    assert!(!cpp(&entry!(Own)).contains("IK_RETURN_NATIVE"));
}

/// The name of each function that has a native form, with that form.
fn natives(source: &str) -> Vec<(&str, &str)> {
    let mut function = "";
    let mut found = Vec::new();
    for line in source.lines() {
        if let Some((head, _)) = line.split_once("(ik_context context") {
            function = head.rsplit(' ').next().unwrap().split_once('_').unwrap().1;
        } else if let Some(native) = line.trim().strip_prefix("IK_RETURN_NATIVE(") {
            found.push((function, native));
        }
    }
    found
}

macro_rules! library {
    ($($rust:ident($($other:literal)?): $c:literal,)*) => {
        struct Library;

        #[kernel]
        impl Kernel for Library {
            const FAST_MATHS: bool = true;

            fn thread(_: Thread, single: f32, double: f64) {
                $(let _ = (single.$rust($($other)?), double.$rust($($other)?));)*
            }
        }

        const NAMES: &[(&str, &str)] = &[$((stringify!($rust), $c)),*];
    };
}

library! {
    sin(): "sin", cos(): "cos", sin_cos(): "cos", tan(): "tan",
    asin(): "asin", acos(): "acos", atan(): "atan", atan2(2.0): "atan2",
    exp(): "exp", exp2(): "exp2", exp_m1(): "expm1",
    ln(): "log", ln_1p(): "log1p", log2(): "log2", log10(): "log10",
    powf(2.0): "pow", cbrt(): "cbrt", hypot(2.0): "hypot",
    sinh(): "sinh", cosh(): "cosh", tanh(): "tanh", asinh(): "asinh", acosh(): "acosh", atanh(): "atanh",
}

#[test]
fn each_elementary_function_has_its_own_native_form() {
    let source = cpp(&entry!(Library));
    let natives = natives(&source);
    for (rust, c) in NAMES {
        for call in [format!("IK_F32({c})("), format!("IK_F64({c})(")] {
            assert!(
                natives.iter().any(|(name, native)| name == rust && native.contains(&call)),
                "{rust}: {call}"
            );
        }
    }
    assert_eq!(natives.len(), 2 * NAMES.len());
}
