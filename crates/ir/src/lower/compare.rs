//! Equality and order: of scalars, field by field, and through users' implementations.

use super::Flow;
use super::builder::Builder;
use super::place::Spot;
use crate::source::{Fact, Operator};
use crate::tree::{Expr, ExprKind, Slot};
use crate::*;

/// What is asked about two values. Each answer is an `i8`: 0 if they are equal.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Question {
    Equal,
    /// -1 for less, 1 for greater, 2 for neither.
    PartialOrder,
    Order,
}

const TWO_TYPES: &str =
    "kernels compare two different types only directly, by a marked `impl` and outside generic code";

const UNORDERED: i8 = 2;

fn code(value: i8) -> Operand {
    Literal::new(Scalar::I8, value as u64).into()
}

/// The local that takes the answer, and the block to leave once it is not "equal".
#[derive(Clone, Copy)]
struct Verdict {
    question: Question,
    answer: LocalId,
    done: Label,
}

impl Builder<'_, '_> {
    pub fn comparison(&mut self, op: BinaryOp, left: &Expr, right: &Expr, slot: Slot) -> Flow<Operand> {
        let left = self.place(left, false)?;
        let left_is_reference = self.is_reference(&left);
        let mut left = self.deref_all(left)?;
        if let Some(Type::Scalar(_)) = self.held(&left) {
            // The right side may change the place.
            left = self.read(left).map(|value| self.spill(value))?;
        }
        if let (Some(Type::Scalar(_)), ExprKind::Literal(..)) = (self.held(&left), &right.kind)
            && !matches!(op, BinaryOp::Eq | BinaryOp::Ne)
        {
            // The C++ writer must be able to see a test of a sign.
            let (left, right) = (self.read(left)?, self.value(right)?);
            return Ok(self.binary(op, left, right));
        }
        let right = self.place(right, false)?;
        if let (Some(Type::Record(_)), Fact::Absent) = (self.held(&left), self.fact(slot))
            && left_is_reference != self.is_reference(&right)
            && !matches!(self.held(&right), Some(Type::Hole(_)))
        {
            return self.error(TWO_TYPES);
        }
        let right = self.deref_all(right)?;
        if let (Some(Type::Scalar(_)), Some(Type::Scalar(_))) = (self.held(&left), self.held(&right)) {
            let (left, right) = (self.read(left)?, self.read(right)?);
            return Ok(self.binary(op, left, right));
        }
        let question =
            if matches!(op, BinaryOp::Eq | BinaryOp::Ne) { Question::Equal } else { Question::PartialOrder };
        let answer = self.compare(question, left, right, self.fact(slot))?;
        let holds = self.binary(op, answer, code(0));
        if question == Question::Equal {
            return Ok(holds);
        }
        let ordered = self.binary(BinaryOp::Ne, answer, code(UNORDERED));
        Ok(self.binary(BinaryOp::BitAnd, holds, ordered))
    }

    /// Answers a question, with the implementation that rustc found if there is one.
    pub fn compare(&mut self, question: Question, left: Spot, right: Spot, known: Fact) -> Flow<Operand> {
        let answer = self.variable(code(0));
        self.block(|this, done| this.decide(Verdict { question, answer, done }, left, right, known))?;
        Ok(Operand::Local(answer))
    }

    /// Leaves with the answer, or goes on if the two are equal.
    fn decide(&mut self, verdict: Verdict, left: Spot, right: Spot, known: Fact) -> Flow<()> {
        let (left, right) = (self.deref_all(left)?, self.deref_all(right)?);
        let ty = self.held(&left);
        let operator = match verdict.question {
            Question::Equal => Operator::Binary(BinaryOp::Eq),
            Question::PartialOrder => Operator::Binary(BinaryOp::Lt),
            Question::Order => Operator::Cmp,
        };
        let identity = |spot| {
            if let Some(Type::Record(record)) = self.held(spot) { Some(record.identity) } else { None }
        };
        let is_open = |spot| matches!(self.held(spot), Some(Type::Hole(_)));
        if matches!(known, Fact::Absent)
            && identity(&left) != identity(&right)
            && !is_open(&left)
            && !is_open(&right)
        {
            return self.error(TWO_TYPES);
        }
        let own = ty.as_ref().map(|ty| self.implementation(operator, ty, None));
        let implementation = [known].into_iter().chain(own).find(|fact| !matches!(fact, Fact::Absent));
        match (implementation, ty) {
            (Some(Fact::Callee(callee)), _) => {
                let args = vec![self.borrow(left), self.borrow(right)];
                let result = self.call(callee, args)?;
                self.accept(verdict, result)
            }
            (_, Some(Type::Scalar(_))) => {
                let (left, right) = (self.read(left)?, self.read(right)?);
                self.decide_scalars(verdict, left, right)
            }
            (_, None | Some(Type::Array(..))) => self.decide_sequences(verdict, &left, &right),
            (found, Some(Type::Record(record))) if found.is_some() || record.identity == Identity::Tuple => {
                self.decide_records(verdict, &record, &left, &right)
            }
            (_, Some(ty)) => self.unmarked("this comparison", &ty),
        }
    }

    fn answer_if(&mut self, verdict: Verdict, condition: Operand, answer: Operand) -> Flow<()> {
        self.when(condition, |this| {
            this.set(verdict.answer, answer);
            this.leave(verdict.done)
        })
    }

    fn decide_scalars(&mut self, verdict: Verdict, left: Operand, right: Operand) -> Flow<()> {
        let tests = [(BinaryOp::Lt, -1), (BinaryOp::Gt, 1), (BinaryOp::Ne, UNORDERED)];
        for &(op, answer) in &tests[if verdict.question == Question::Equal { 2 } else { 0 }..] {
            let condition = self.binary(op, left, right);
            self.answer_if(verdict, condition, code(answer))?;
        }
        Ok(())
    }

    fn decide_sequences(&mut self, verdict: Verdict, left: &Spot, right: &Spot) -> Flow<()> {
        let (left_len, right_len) = (self.len(left)?, self.len(right)?);
        let common = self.variable(left_len);
        let right_is_shorter = self.binary(BinaryOp::Lt, right_len, left_len);
        self.when(right_is_shorter, |this| {
            this.set(common, right_len);
            Ok(())
        })?;
        self.count(Operand::Local(common), |this, index| {
            let (left, right) = (this.element(left, index)?, this.element(right, index)?);
            this.decide(verdict, left, right, Fact::Absent)
        })?;
        self.decide_scalars(verdict, left_len, right_len)
    }

    fn decide_records(&mut self, verdict: Verdict, record: &Record, left: &Spot, right: &Spot) -> Flow<()> {
        if record.tag.is_some() {
            let (left, right) = (self.tag(left)?, self.tag(right)?);
            self.decide_scalars(verdict, left, right)?;
        }
        for (index, variant) in record.variants.iter().enumerate().filter(|(_, v)| !v.fields.is_empty()) {
            let is_this = self.is_variant(left, index)?;
            self.when(is_this, |this| {
                (0..variant.fields.len()).try_for_each(|field| {
                    let (left, right) = (this.field(left, index, field)?, this.field(right, index, field)?);
                    this.decide(verdict, left, right, Fact::Absent)
                })
            })?;
        }
        Ok(())
    }

    /// Takes the `bool`, `Ordering` or `Option<Ordering>` that a user's implementation returned.
    fn accept(&mut self, verdict: Verdict, result: Operand) -> Flow<()> {
        if verdict.question == Question::Equal {
            return self.decide_scalars(verdict, result, Literal::truth(true).into());
        }
        let mut ordering = self.spill(result);
        if let Some(some) = self.record("an order", &ordering)?.variant("Some") {
            let is_none = self.is_variant(&ordering, 1 - some)?;
            self.answer_if(verdict, is_none, code(UNORDERED))?;
            ordering = self.field(&ordering, some, 0)?;
        }
        let tag = self.tag(&ordering)?;
        self.decide_scalars(verdict, tag, code(0))
    }
}
