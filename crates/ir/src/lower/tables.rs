//! Constants that hold references, and are borrowed themselves.
//!
//! A program's statics hold no pointers, and a function's locals end too early. So the entry function builds these
//! tables, and each function that needs them gets their addresses behind a last argument. Lowering starts again whenever
//! it finds another table, or another function that needs one.

use std::collections::HashSet;

use super::builder::Builder;
use super::place::Spot;
use super::{Flow, Instance};
use crate::*;

#[derive(Default)]
pub(super) struct Tables {
    /// Each comes after those that it points at.
    found: Vec<(Type, Constant)>,
    /// The entry function's pointers to those that the current attempt has built.
    built: Vec<Operand>,
    users: HashSet<Instance>,
    changed: bool,
}

impl Tables {
    /// Whether lowering must start again.
    pub fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.changed)
    }

    pub fn constant(&self, index: usize) -> &Constant {
        &self.found[index].1
    }

    fn ty(&self) -> Type {
        Type::tuple(self.found[..self.built.len()].iter().map(|(ty, _)| ty.clone().pointer()).collect())
    }
}

impl Builder<'_, '_> {
    /// In the entry function, builds the tables that are known so far.
    pub fn build_tables(&mut self) -> Flow<()> {
        self.shared.tables.built.clear();
        for (ty, constant) in self.shared.tables.found.clone() {
            let table = self.constant(&ty, &constant).map(|value| self.spill(value))?;
            let address = self.borrow(table);
            self.shared.tables.built.push(address);
        }
        if !self.shared.tables.built.is_empty() {
            let all = self.tuple(self.shared.tables.built.clone());
            let all = self.spill(all);
            let address = self.borrow(all);
            self.tables = Some(self.variable(address));
        }
        Ok(())
    }

    /// At the start of a function, adds the parameter if it needs that.
    pub fn receive_tables(&mut self) {
        if self.shared.tables.users.contains(&self.instance) {
            self.tables = Some(self.local(self.shared.tables.ty().pointer()));
        }
    }

    /// The argument for a call of `callee`, if it has the parameter.
    pub fn tables_for(&mut self, callee: &Instance, id: FunctionId) -> Option<Operand> {
        if !self.shared.tables.users.contains(callee) {
            return None;
        }
        self.need_tables();
        let has_parameter = self.shared.output.functions[id].params > callee.arguments.len();
        self.tables.filter(|_| has_parameter).map(Operand::Local)
    }

    fn need_tables(&mut self) {
        for instance in &self.shared.output.active {
            self.shared.tables.changed |= self.shared.tables.users.insert(instance.clone());
        }
    }

    pub fn table_with_references(&mut self, ty: Type, constant: Constant) -> Flow<Spot> {
        self.need_tables();
        let tables = &self.shared.tables;
        let known = tables.found.iter().position(|(known, value)| *known == ty && *value == constant);
        match (known.filter(|&index| index < tables.built.len()), self.tables) {
            (Some(index), Some(address)) => {
                let all = self.target(Operand::Local(address))?;
                return self.field(&all, 0, index).and_then(|pointer| self.deref(pointer));
            }
            (Some(index), None) if self.shared.output.active.is_empty() => {
                return self.target(tables.built[index]);
            }
            _ => {}
        }
        // This stands in until the next attempt, and finds the tables that it points at.
        let value = self.constant(&ty, &constant)?;
        if known.is_none() {
            self.shared.tables.found.push((ty, constant));
            self.shared.tables.changed = true;
        }
        Ok(self.spill(value))
    }
}
