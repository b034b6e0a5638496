//! Prints, whose arguments are taken apart into their numbers.

use super::Flow;
use super::builder::Builder;
use super::place::Spot;
use crate::source::Fact;
use crate::tree::{Expr, Slot};
use crate::*;

const PRINTABLE: &str =
    "kernels print only numbers, `bool`s, and arrays and tuples of them; print the parts of this value";

impl Builder<'_, '_> {
    pub fn print(&mut self, slot: Slot, to_stderr: bool, given: &[Expr]) -> Flow<Operand> {
        let Fact::Format(format) = self.fact(slot) else { return self.error(PRINTABLE) };
        let (mut arguments, mut numbers) = (Vec::new(), Vec::new());
        for argument in given {
            let spot = self.place(argument, false)?;
            arguments.push(self.take_apart(spot, &mut numbers)?);
        }
        self.shared.output.prints.push(Print { format, to_stderr, arguments, values: numbers.len() });
        self.emit(Statement::Print(self.shared.output.prints.len() - 1, numbers));
        Ok(self.unit())
    }

    fn take_apart(&mut self, spot: Spot, numbers: &mut Vec<Operand>) -> Flow<Shown> {
        let spot = self.deref_all(spot)?;
        match self.held(&spot) {
            Some(Type::Scalar(_)) if numbers.len() == MAX_PRINT_VALUES => {
                self.error(format!("one print shows at most {MAX_PRINT_VALUES} numbers; use a loop"))
            }
            Some(Type::Scalar(ty)) => {
                numbers.push(self.read(spot)?);
                Ok(Shown::Scalar(Literal::new(ty, 0)))
            }
            Some(Type::Array(_, len)) => {
                let element = |index| {
                    self.element(&spot, Literal::index(index).into())
                        .and_then(|it| self.take_apart(it, numbers))
                };
                (0..len).map(element).collect::<Flow<_>>().map(Shown::Array)
            }
            Some(Type::Record(tuple)) if tuple.identity == Identity::Tuple => {
                let field = |index| self.field(&spot, 0, index).and_then(|it| self.take_apart(it, numbers));
                (0..tuple.field_types().count()).map(field).collect::<Flow<_>>().map(Shown::Tuple)
            }
            Some(hole @ Type::Hole(_)) => self.unsupported("printing", &hole),
            _ => self.error(PRINTABLE),
        }
    }
}
