//! `Wrapping`, whose operators are those that any integer has in a kernel.

use std::num::Wrapping;

use isokern_ir::source::Fact;
use isokern_ir::{Constant, Type};

use super::integer::width::Integer;
use super::{Any, foreign_operator};
use crate::__private::{Kind, Operand, Shape, op, record, variant};
use crate::{Value, device};

impl<T: Value> Value for Wrapping<T> {
    fn __type() -> Type {
        let variants = vec![variant("", 0, vec![("", T::__type())])];
        record::<Wrapping<()>>("Wrapping", Kind::Struct, variants, |operator| {
            use isokern_ir::source::Operator::{Binary, Cmp};
            let compares = operator == Cmp || matches!(operator, Binary(op) if op.is_comparison());
            Vec::from_iter(compares.then_some((None, Fact::Derived)))
        })
    }

    fn __constant(&self) -> Constant {
        Constant::Record(0, vec![self.0.__constant()])
    }
}

impl<T> Shape for Wrapping<T> {
    fn shape() -> Type {
        <Wrapping<Any>>::__type()
    }
}

impl<T: Integer> Operand<op::PartialEq> for Wrapping<T> {}
impl<T: Integer> Operand<op::PartialOrd> for Wrapping<T> {}

macro_rules! operators {
    ($($op:ident $update:ident: $right:ty, |$a:ident, $b:pat_param| $result:expr;)*) => {$(
        foreign_operator!(#[track_caller] [T: Integer] $op<$right> for Wrapping<T>, |left: Wrapping<T>, $b: $right| -> Wrapping<T> {
            let $a = left.0;
            Wrapping($result)
        });
        foreign_operator!(#[track_caller] [T: Integer] $update<$right> for Wrapping<T>, |left: &mut Wrapping<T>, $b: $right| -> () {
            let $a = left.0;
            left.0 = $result;
        });
    )*};
}

operators! {
    Add AddAssign: Wrapping<T>, |a, b| a + b.0;
    Sub SubAssign: Wrapping<T>, |a, b| a - b.0;
    Mul MulAssign: Wrapping<T>, |a, b| a * b.0;
    Div DivAssign: Wrapping<T>, |a, b| if T::IS_SIGNED && b.0 == !T::ZERO { T::ZERO - a } else { a / b.0 };
    Rem RemAssign: Wrapping<T>, |a, b| if T::IS_SIGNED && b.0 == !T::ZERO { T::ZERO } else { a % b.0 };
    BitAnd BitAndAssign: Wrapping<T>, |a, b| a & b.0;
    BitOr BitOrAssign: Wrapping<T>, |a, b| a | b.0;
    BitXor BitXorAssign: Wrapping<T>, |a, b| a ^ b.0;
    Shl ShlAssign: usize, |a, by| a << by as u32;
    Shr ShrAssign: usize, |a, by| a >> by as u32;
}

foreign_operator!([T: Integer] Neg<()> for Wrapping<T>, |value: Wrapping<T>| -> Wrapping<T> { Wrapping(T::ZERO - value.0) });
foreign_operator!([T: Integer] Not<()> for Wrapping<T>, |value: Wrapping<T>| -> Wrapping<T> { Wrapping(!value.0) });

#[device(crate = crate, extension)]
impl<T: Integer> WrappingMethods<T> for Wrapping<T> {
    fn reverse_bits(self) -> Wrapping<T> {
        Wrapping(self.0.reverse_bits())
    }
}
