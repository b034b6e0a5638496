//! `for` loops.
//!
//! An iterator that declares its [`Iteration`] is stepped in place, and the one that leads becomes the counter of a
//! [`Statement::Count`]. Through an `Option`, NVRTC would not see that an item is below the end, and would keep the
//! bounds checks that follow from that. Nor would it unroll the loop, or know which memory a reference points into.

use super::Flow;
use super::builder::Builder;
use super::place::Spot;
use crate::source::{Iteration, Operator};
use crate::tree::{Expr, Pattern, Target, Unroll};
use crate::*;

/// One pass of a loop.
#[derive(Clone, Copy)]
struct Pass {
    /// The loop to leave when there is no item.
    end: Label,
    /// The block to leave for the next pass.
    next: Label,
    /// The loop's counter, for the iterator that it stands for and the adaptors around that.
    counter: Option<Counter>,
}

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
        let counter = self.leading_counter(iterator.clone())?;
        self.finite_loop(target, counter, body, |this, end| {
            this.unrolled.extend(unroll.map(|Unroll(passes)| (end, passes)));
            let item = this.next_item(iterator, Pass { end, next: this.continues[&target], counter })?;
            this.destructure(pattern, item, None)
        })
    }

    /// What the type of an iterator has declared.
    fn iteration(&self, iterator: &Spot) -> Option<Iteration> {
        let Some(Type::Record(record)) = self.held(iterator) else { return None };
        let declared = &self.shared.kernel.iterations;
        declared.iter().find(|(identity, _)| *identity == record.identity).map(|&(_, iteration)| iteration)
    }

    /// The iterator behind any `&mut`.
    fn borrowed_iterator(&mut self, mut iterator: Spot) -> Flow<Spot> {
        while let Some(Type::Pointer(_)) = self.held(&iterator) {
            iterator = self.deref(iterator)?;
        }
        Ok(iterator)
    }

    /// A counter for the iterator that each pass asks first, if that one counts.
    fn leading_counter(&mut self, iterator: Spot) -> Flow<Option<Counter>> {
        let iterator = self.borrowed_iterator(iterator)?;
        match self.iteration(&iterator) {
            Some(Iteration::Count { next, end }) => self.counter(&iterator, next, end, None).map(Some),
            Some(Iteration::CountBy { next, end, step }) => {
                self.counter(&iterator, next, end, Some(step)).map(Some)
            }
            Some(
                Iteration::Map { inner, .. }
                | Iteration::Passing { inner, .. }
                | Iteration::Enumerate { inner, .. }
                | Iteration::Zip { first: inner, .. },
            ) => self.field(&iterator, 0, inner).and_then(|inner| self.leading_counter(inner)),
            Some(Iteration::Elements { .. }) | None => Ok(None),
        }
    }

    /// A counter that starts where an iterator is now, from the numbers of its fields.
    fn counter(&mut self, iterator: &Spot, next: usize, end: usize, step: Option<usize>) -> Flow<Counter> {
        let start = self.read_field(iterator, next)?;
        let end = self.read_field(iterator, end)?;
        let ty = self.scalar_of("a range", start)?;
        let step = match step {
            Some(step) => self.read_field(iterator, step)?,
            None => Literal::new(ty, 1).into(),
        };
        Ok(Counter { item: self.local(ty.into()), start, end, step })
    }

    fn read_field(&mut self, record: &Spot, field: usize) -> Flow<Operand> {
        self.field(record, 0, field).and_then(|spot| self.read(spot))
    }

    /// An iterator's next item, or leaves the loop.
    fn next_item(&mut self, iterator: Spot, pass: Pass) -> Flow<Spot> {
        let iterator = self.borrowed_iterator(iterator)?;
        let item = match self.iteration(&iterator) {
            None => return self.next_option(iterator, pass.end),
            Some(Iteration::Count { next, end }) => self.next_count(&iterator, next, end, None, pass)?,
            Some(Iteration::CountBy { next, end, step }) => {
                self.next_count(&iterator, next, end, Some(step), pass)?
            }
            Some(Iteration::Elements { rest }) => {
                let rest = self.field(&iterator, 0, rest)?;
                self.next_element(rest, pass.end)?
            }
            Some(Iteration::Map { inner, function }) => {
                let item = self.next_of(&iterator, inner, pass)?;
                let function = self.field(&iterator, 0, function)?;
                self.invoke(function, vec![item])?
            }
            // Only the iterator that leads can start the pass again.
            Some(Iteration::Passing { .. }) if pass.counter.is_none() => {
                return self.next_option(iterator, pass.end);
            }
            Some(Iteration::Passing { inner, test }) => {
                let item = self.next_of(&iterator, inner, pass)?;
                let test = self.field(&iterator, 0, test)?;
                let passes = self.invoke(test, vec![item])?;
                self.leave_unless(passes, pass.next);
                item
            }
            Some(Iteration::Enumerate { inner, count }) => {
                let item = self.next_of(&iterator, inner, pass)?;
                let count = self.field(&iterator, 0, count)?;
                let number = self.read(count.clone())?;
                let following = self.binary(BinaryOp::Add, number, Literal::index(1));
                self.write(count, following)?;
                self.tuple(vec![number, item])
            }
            Some(Iteration::Zip { first, second, is_counted, left }) => {
                self.count_off(&iterator, is_counted, left, pass.end)?;
                let first = self.next_of(&iterator, first, pass)?;
                let second = self.next_of(&iterator, second, Pass { counter: None, ..pass })?;
                self.tuple(vec![first, second])
            }
        };
        Ok(self.spill(item))
    }

    /// Takes one from the field `left` if the field `is_counted` is set, or leaves `end` if there is none to take.
    fn count_off(&mut self, iterator: &Spot, is_counted: usize, left: usize, end: Label) -> Flow<()> {
        let is_counted = self.read_field(iterator, is_counted)?;
        let left = self.field(iterator, 0, left)?;
        self.when(is_counted, |this| {
            let before = this.read(left.clone())?;
            let more = this.binary(BinaryOp::Ne, before, Literal::index(0));
            this.leave_unless(more, end);
            let after = this.binary(BinaryOp::Sub, before, Literal::index(1));
            this.write(left, after)
        })
    }

    /// Any iterator's next item, by its own `next`.
    fn next_option(&mut self, iterator: Spot, end: Label) -> Flow<Spot> {
        let option = self.advance(Operator::Next, iterator).map(|option| self.spill(option))?;
        let more = self.is_variant(&option, 1)?;
        self.leave_unless(more, end);
        self.field(&option, 1, 0)
    }

    /// The same for the iterator in a field of an adaptor.
    fn next_of(&mut self, adaptor: &Spot, field: usize, pass: Pass) -> Flow<Operand> {
        let inner = self.field(adaptor, 0, field)?;
        self.next_item(inner, pass).and_then(|item| self.read(item))
    }

    /// The same for a slice, which loses its first element.
    fn next_element(&mut self, rest: Spot, end: Label) -> Flow<Operand> {
        let elements = self.deref(rest.clone())?;
        let len = self.len(&elements)?;
        let more = self.binary(BinaryOp::Ne, len, Literal::index(0));
        self.leave_unless(more, end);
        let first = self.element(&elements, Literal::index(0).into()).map(|first| self.borrow(first))?;
        let left = self.binary(BinaryOp::Sub, len, Literal::index(1));
        let others = self.subslice(&elements, Literal::index(1).into(), left)?;
        self.write(rest, others)?;
        Ok(first)
    }

    /// The same for an iterator that counts. It is kept up to date, since it may be used again after the loop.
    fn next_count(
        &mut self,
        iterator: &Spot,
        next: usize,
        end: usize,
        step: Option<usize>,
        pass: Pass,
    ) -> Flow<Operand> {
        let (item, step) = match pass.counter {
            // A copy, as the pattern may borrow it.
            Some(counter) => (Operand::Local(self.variable(Operand::Local(counter.item))), counter.step),
            None => {
                let counter = self.counter(iterator, next, end, step)?;
                let more = self.binary(BinaryOp::Lt, counter.start, counter.end);
                self.leave_unless(more, pass.end);
                (counter.start, counter.step)
            }
        };
        let following = self.binary(BinaryOp::Add, item, step);
        let next = self.field(iterator, 0, next)?;
        self.write(next, following)?;
        Ok(item)
    }
}
