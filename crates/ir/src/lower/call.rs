//! Calls, closures, and the instantiation of functions for their arguments' types.

use std::rc::Rc;

use super::builder::Builder;
use super::holes::Origin;
use super::place::Spot;
use super::{Definition, Flow, Instance, Stop, survive};
use crate::source::{Callee, Fact};
use crate::tree::{Expr, ExprKind, Slot};
use crate::*;

/// Ends a recursion whose argument types keep growing, and so never repeat.
const MAX_CALL_DEPTH: usize = 100;

impl Builder<'_, '_> {
    fn callee(&mut self, slot: Slot) -> Flow<Rc<Definition>> {
        match self.fact(slot) {
            Fact::Callee(callee) => self.shared.definition(callee).map_err(Stop::Error),
            _ => self.error("this is not a function"),
        }
    }

    pub fn call_expr(&mut self, slot: Slot, args: &[Expr], has_receiver: bool) -> Flow<Operand> {
        let definition = self.callee(slot)?;
        let mut values = Vec::new();
        for (arg, (_, depth)) in args.iter().zip(&definition.tree.function.params) {
            let depth = definition.depth(*depth);
            values.push(if has_receiver && values.is_empty() {
                let receiver = match depth {
                    Some(depth) if depth.references > 0 && !depth.mutable => self.lasting_receiver(arg)?,
                    _ => self.place(arg, depth.is_some_and(|depth| depth.mutable))?,
                };
                self.adjust(receiver, depth)?
            } else {
                self.value_as(arg, depth)?
            });
        }
        self.enter(definition, None, values)
    }

    pub fn call(&mut self, callee: Callee, args: Vec<Operand>) -> Flow<Operand> {
        let definition = self.shared.definition(callee).map_err(Stop::Error)?;
        self.enter(definition, None, args)
    }

    /// Calls a closure or a function that was passed as a value.
    pub fn invoke(&mut self, callee: Spot, mut args: Vec<Operand>) -> Flow<Operand> {
        let callee = self.deref_all(callee)?;
        let record = self.record("a call", &callee)?;
        match record.identity {
            Identity::Function(id) => self.enter(self.shared.definitions[&id].clone(), None, args),
            Identity::Closure(id, index) => {
                args.push(self.borrow(callee));
                self.enter(self.shared.definitions[&id].clone(), Some(index), args)
            }
            _ => self.unsupported("a call", &Type::Record(record)),
        }
    }

    pub fn function_value(&mut self, slot: Slot) -> Flow<Operand> {
        let record = Record::plain(Identity::Function(self.callee(slot)?.id), "function", Vec::new());
        Ok(self.compute(record.into(), Value::Record(0, Vec::new())))
    }

    /// Calls a function, or one of its closures with a pointer to the captures as the last argument.
    fn enter(
        &mut self,
        definition: Rc<Definition>,
        closure: Option<usize>,
        mut args: Vec<Operand>,
    ) -> Flow<Operand> {
        let tree = &definition.tree;
        let callable = closure.map_or(&tree.function, |index| &tree.closures[index].callable);
        for (arg, (_, depth)) in args.iter_mut().zip(&callable.params) {
            *arg = self.coerce(*arg, definition.depth(*depth))?;
        }
        if let ExprKind::Builtin(builtin, result) = callable.body.kind {
            return self.builtin(builtin, &args, &definition.facts[result]);
        }
        let instance = Instance {
            function: definition.id,
            closure,
            arguments: args.iter().map(|&arg| self.type_of(arg)).collect(),
            caller: (tree.track_caller && closure.is_none()).then(|| self.location()),
        };
        let output = &self.shared.output;
        let (id, returns) = match output.instances.get(&instance) {
            Some(&known) => known,
            None if output.active.contains(&instance) || output.active.len() > MAX_CALL_DEPTH => {
                return self
                    .error(format!("`{}` is recursive, which a GPU cannot run; use a loop", tree.name));
            }
            None => Builder::new(self.shared, definition.clone(), instance.clone()).instantiate()?,
        };
        args.extend(self.tables_for(&instance, id));
        let function = &self.shared.output.functions[id];
        let result = self.compute(function.locals[function.result].ty.clone(), Value::Call(id, args));
        if returns { Ok(result) } else { self.fail(&["entered unreachable code"], &[]) }
    }

    /// Lowers the whole function; says whether it can return.
    fn instantiate(mut self) -> Flow<(FunctionId, bool)> {
        let (definition, instance) = (self.definition.clone(), self.instance.clone());
        let tree = &definition.tree;
        let closure = instance.closure.map(|index| &tree.closures[index]);
        let callable = closure.map_or(&tree.function, |closure| &closure.callable);
        self.shared.output.active.push(instance.clone());
        self.receive_tables();
        let result = survive(self.with_exit(None, definition.depth(callable.result), |this| {
            if let Some(closure) = closure {
                this.unpack_captures(closure, Operand::Local(callable.params.len()))?;
            }
            for (local, (pattern, _)) in callable.params.iter().enumerate() {
                let param = this.spill(Operand::Local(local));
                this.destructure(pattern, param, None)?;
            }
            this.break_expr(None, Some(&callable.body))
        }))?;
        if closure.is_none()
            && result.is_some_and(|value| self.type_of(value).contains(&|ty| self.borrows_locals(ty)))
        {
            return self.error(format!(
                "`{}` returns a closure that may borrow its variables; write `move`",
                tree.name
            ));
        }
        let local = match result {
            Some(value) => self.variable(value),
            None => {
                let ty = self.open(&Type::Unknown, Origin::Result);
                self.local(ty)
            }
        };
        let known = (self.shared.output.functions.len(), result.is_some());
        self.shared.output.active.pop();
        self.shared.output.instances.insert(instance, known);
        let name = if closure.is_some() { format!("{}_closure", tree.name) } else { tree.name.clone() };
        self.finish(name, local, tree.never_inline && closure.is_none());
        Ok(known)
    }
}
