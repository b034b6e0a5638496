//! An item of a module wins over one that a glob imports, and a marked method over a later unmarked one.

use isokern::prelude::*;

#[device]
fn step(x: u32) -> u32 {
    x + 1
}

#[device]
fn lanes() -> u32 {
    100
}

#[device]
fn own_lanes() -> u32 {
    lanes()
}

mod inner {
    #[allow(unused_imports)]
    use super::*;

    #[device]
    pub fn twice(x: u32) -> u32 {
        step(step(x))
    }

    #[device]
    fn step(x: u32) -> u32 {
        x + 10
    }
}

#[test]
fn functions_shadow_those_of_a_glob() {
    assert_kernel!(0..3, |x: u32| x + 121, fn(x: u32) -> u32 { inner::twice(step(x)) + own_lanes() });
}

#[device]
trait Shape {
    fn side(&self) -> u32;

    fn area(&self) -> u32 {
        self.side() * self.side()
    }
}

#[device]
#[derive(Clone, Copy)]
struct Square(u32);

#[device]
impl Shape for Square {
    fn side(&self) -> u32 {
        self.0
    }
}

#[device]
struct Doubled<S: Shape>(S);

#[device]
impl<S: Shape> Shape for Doubled<S> {
    fn side(&self) -> u32 {
        2 * self.0.side()
    }
}

#[device]
impl<S: Shape> Doubled<S> {
    fn area(&self) -> u32 {
        7
    }
}

/// Rust tries this receiver last.
#[allow(dead_code)]
trait Later {
    fn side(&mut self) -> u32 {
        0
    }
}

impl Later for Square {}

#[test]
fn marked_methods_that_come_first_are_called() {
    assert_kernel!(
        0..3,
        |x: u32| [x, x * x, 7, 4 * x * x],
        fn(x: u32) -> [u32; 4] {
            let doubled = Doubled(Square(x));
            [Square(x).side(), Square(x).area(), doubled.area(), Shape::area(&doubled)]
        }
    );
}

#[test]
fn a_variant_without_its_fields_is_told_by_what_it_is() {
    use Result::{Err as Ok, Ok as Err};

    assert_kernel!(
        0..2,
        |x: u32| x == 1,
        fn(x: u32) -> bool {
            let result = if x == 0 { Result::Ok(x) } else { Result::Err(x) };
            matches!(result, Ok(..)) && !matches!(result, Err(..))
        }
    );
}

mod marked {
    use isokern::prelude::*;

    #[device]
    pub fn scale(x: u32) -> u32 {
        x
    }

    #[device]
    pub struct Twice(pub u32);
}

mod unmarked {
    #[allow(unused_imports)]
    pub use super::marked::*;

    pub fn scale(x: u32) -> u32 {
        2 * x
    }

    #[allow(non_snake_case)]
    pub fn Twice(x: u32) -> Twice {
        super::marked::Twice(2 * x)
    }
}

#[test]
fn an_unmarked_function_that_shadows_a_marked_item_is_refused() {
    use unmarked::{Twice, scale};

    macro_rules! refused {
        ($name:literal: $value:expr) => {{
            struct Calls;

            #[kernel]
            impl Kernel for Calls {
                fn thread(_t: Thread, out: &[Scatter<u32>]) {
                    out[0].set($value);
                }
            }

            let error = crate::device().compile(&[entry!(Calls)]).unwrap_err().to_string();
            assert!(error.contains(concat!("unmarked::", $name, "`, which is not marked")), "{error}");
        }};
    }

    refused!("scale": scale(1));
    refused!("scale": { let named = scale; named(1) });
    refused!("Twice": Twice(1).0);
    assert_kernel!(0..2, |x: u32| x, fn(x: u32) -> u32 { marked::scale(marked::Twice(x).0) });
}
