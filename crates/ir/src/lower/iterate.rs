//! `for` loops.
//!
//! The commonest iterators become plain counters. Through an `Option`, NVRTC would not see that an item is below
//! the end, and would keep the bounds checks that follow from that. Nor would it unroll the loop, or know which memory
//! a reference points into.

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
        let kernel = self.shared.kernel;
        let record = match self.held(&iterator) {
            Some(Type::Pointer(_)) => return self.deref(iterator).and_then(|it| self.next_item(it, end)),
            Some(Type::Record(record)) => record,
            _ => return self.next_option(iterator, end),
        };
        if record.name == "core::ops::Range" {
            self.next_count(&iterator, Literal::index(1).into(), end)
        } else if record.identity == kernel.stride {
            let step = self.field(&iterator, 0, 2).and_then(|step| self.read(step))?;
            self.next_count(&iterator, step, end)
        } else if record.identity == kernel.items {
            self.field(&iterator, 0, 0).and_then(|rest| self.next_element(rest, end))
        } else if record.identity == kernel.map {
            let (item, function) = (self.next_of(&iterator, 0, end)?, self.field(&iterator, 0, 1)?);
            self.invoke(function, vec![item]).map(|mapped| self.spill(mapped))
        } else if record.identity == kernel.enumerate {
            let (item, counter) = (self.next_of(&iterator, 0, end)?, self.field(&iterator, 0, 1)?);
            let count = self.read(counter.clone())?;
            let next = self.binary(BinaryOp::Add, count, Literal::index(1));
            self.write(counter, next)?;
            Ok(self.pair(count, item))
        } else if record.identity == kernel.zip {
            let (first, second) = (self.next_of(&iterator, 0, end)?, self.next_of(&iterator, 1, end)?);
            Ok(self.pair(first, second))
        } else {
            self.next_option(iterator, end)
        }
    }

    fn pair(&mut self, first: Operand, second: Operand) -> Spot {
        let pair = self.tuple(vec![first, second]);
        self.spill(pair)
    }

    /// The same for any iterator, by its own `next`.
    fn next_option(&mut self, iterator: Spot, end: Label) -> Flow<Spot> {
        let option = self.advance(Operator::Next, iterator).map(|option| self.spill(option))?;
        let more = self.is_variant(&option, 1)?;
        self.leave_unless(more, end);
        self.field(&option, 1, 0)
    }

    /// The same for the iterator in a field of an adaptor.
    fn next_of(&mut self, adaptor: &Spot, field: usize, end: Label) -> Flow<Operand> {
        let inner = self.field(adaptor, 0, field)?;
        self.next_item(inner, end).and_then(|item| self.read(item))
    }

    /// The same for a slice, which loses its first element.
    fn next_element(&mut self, rest: Spot, end: Label) -> Flow<Spot> {
        let elements = self.deref(rest.clone())?;
        let len = self.len(&elements)?;
        let more = self.binary(BinaryOp::Ne, len, Literal::index(0));
        self.leave_unless(more, end);
        let first = self.element(&elements, Literal::index(0).into()).map(|first| self.borrow(first))?;
        let left = self.binary(BinaryOp::Sub, len, Literal::index(1));
        let others = self.subslice(&elements, Literal::index(1).into(), left)?;
        self.write(rest, others)?;
        Ok(self.spill(first))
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
