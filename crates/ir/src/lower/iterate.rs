//! `for` loops.
//!
//! The commonest iterators become plain counters. Through an `Option`, NVRTC would not see that an item is below
//! the end, and would keep the bounds checks that follow from that.

use super::Flow;
use super::builder::Builder;
use super::place::Spot;
use crate::source::Operator;
use crate::tree::{Expr, Pattern, Target, Unroll};
use crate::*;

impl Builder<'_, '_> {
    pub fn for_expr(
        &mut self,
        target: Target,
        pattern: &Pattern,
        items: &Expr,
        body: &Expr,
        unroll: Option<Unroll>,
    ) -> Flow<Operand> {
        let items = self.value(items)?;
        let iterator = self.iterator(items)?;
        let iterator = self.spill(iterator);
        self.finite_loop(target, body, |this, end| {
            this.unrolled.extend(unroll.map(|Unroll(passes)| (end, passes)));
            let item = this.next_item(iterator, end)?;
            this.destructure(pattern, item, None)
        })
    }

    /// An iterator's next item, or leaves `end`.
    fn next_item(&mut self, iterator: Spot, end: Label) -> Flow<Spot> {
        match self.held(&iterator) {
            Some(Type::Record(record)) if record.name == "core::ops::Range" => {
                self.next_count(&iterator, Literal::index(1).into(), end)
            }
            Some(Type::Record(record)) if record.identity == self.shared.kernel.stride => {
                let step = self.field(&iterator, 0, 2).and_then(|step| self.read(step))?;
                self.next_count(&iterator, step, end)
            }
            Some(ty) if self.is_strided(&ty) => {
                let (inner, function) = (self.field(&iterator, 0, 0)?, self.field(&iterator, 0, 1)?);
                let item = self.next_item(inner, end).and_then(|item| self.read(item))?;
                self.invoke(function, vec![item]).map(|mapped| self.spill(mapped))
            }
            _ => {
                let option = self.advance(Operator::Next, iterator).map(|option| self.spill(option))?;
                let more = self.is_variant(&option, 1)?;
                self.leave_unless(more, end);
                self.field(&option, 1, 0)
            }
        }
    }

    /// Whether this is a thread's share of a range, mapped any number of times.
    fn is_strided(&self, ty: &Type) -> bool {
        let (Type::Record(record), kernel) = (ty, self.shared.kernel) else { return false };
        record.identity == kernel.stride
            || (record.identity == kernel.map && self.is_strided(&record.variants[0].fields[0].ty))
    }

    /// The same for a record whose first fields are the next item and the end.
    fn next_count(&mut self, counter: &Spot, step: Operand, end: Label) -> Flow<Spot> {
        let (start, stop) = (self.field(counter, 0, 0)?, self.field(counter, 0, 1)?);
        let (item, stop) = (self.read(start.clone())?, self.read(stop)?);
        let more = self.binary(BinaryOp::Lt, item, stop);
        self.leave_unless(more, end);
        let next = self.step(item, step)?;
        self.write(start, next)?;
        Ok(self.spill(item))
    }
}
