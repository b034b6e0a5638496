//! What a glance at each function shows. For most kernels that declare their shape, it saves the whole analysis.

use super::{Among, Role};
use crate::{Function, Intrinsic, Located, Statement, Value};

/// What some code may do, with all that it calls.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outline {
    /// Whether it asks for the block's position, other than to make a share.
    pub reads_position: bool,
    /// How many shares of the grid it makes. More than one is counted only roughly.
    pub shares: usize,
}

impl Outline {
    /// That of the last function.
    pub fn of(functions: &[Function]) -> Self {
        let mut outlines = Vec::new();
        for function in functions {
            let mut outline = Self::default();
            match function.role {
                Some(Role::BlockNumber) => outline.reads_position = true,
                Some(Role::Share { among, .. }) => outline.shares = usize::from(among != Among::OneBlock),
                None => outline.add(&function.body, false, &outlines),
            }
            outlines.push(outline);
        }
        outlines.pop().unwrap_or_default()
    }

    fn add(&mut self, body: &[Located], is_in_loop: bool, callees: &[Self]) {
        for located in body {
            match &located.statement {
                Statement::Set(_, Value::Intrinsic(Intrinsic::BlockPosition, _)) => {
                    self.reads_position = true
                }
                Statement::Set(_, Value::Call(callee, _)) => {
                    let times = if is_in_loop { 2 } else { 1 };
                    self.reads_position |= callees[*callee].reads_position;
                    self.shares += times * callees[*callee].shares.min(2);
                }
                Statement::If(_, then, otherwise) => {
                    self.add(then, is_in_loop, callees);
                    self.add(otherwise, is_in_loop, callees);
                }
                Statement::Block(_, inner) => self.add(inner, is_in_loop, callees),
                Statement::Loop(_, inner) | Statement::Count(_, _, inner) => self.add(inner, true, callees),
                _ => {}
            }
        }
    }
}
