//! Takes the analysis along a program's control flow.

use std::collections::{BTreeSet, HashMap};

use super::dealing::{Dealing, Hand, ShareId, Site};
use super::paths::{Constants, Paths};
use super::values::{Facts, Memory, Values, Variable};
use super::{Among, Role, Sightings};
use crate::*;

/// One call of a function.
pub(super) struct Frame<'m> {
    pub function: &'m Function,
    pub first: Variable,
    /// The paths that have left each block or loop which has not ended yet.
    breaks: HashMap<Label, Paths>,
}

impl Frame<'_> {
    pub fn constant(&self, operand: Operand, constants: &Constants) -> Option<u64> {
        match operand {
            Operand::Local(local) => constants.get(&(self.first + local)).copied(),
            Operand::Literal(literal) => Some(literal.bits),
        }
    }
}

pub(super) struct Walker<'m> {
    module: &'m Module,
    /// The first variable of the call at each site.
    frames: HashMap<Site, Variable>,
    pub values: Values,
    /// The ways to the statement that comes next.
    pub paths: Paths,
    pub dealing: Dealing,
    pub seen: Sightings,
}

/// Walks a program until its values are known in full, and gives what the last walk found.
pub(super) fn walk(module: &Module) -> (Sightings, Dealing) {
    let function = &module.functions[module.functions.len() - 1];
    let mut values = Values::default();
    let first = values.add_frame(function.locals.len());
    for (index, parameter) in module.parameters.iter().enumerate() {
        let is_writable = parameter.passing.is_writable();
        let facts = if is_writable { Facts::in_memory(Memory::Buffer(index)) } else { Facts::opaque() };
        values.write(first + index, &[], &facts);
    }
    let mut frames = HashMap::new();
    loop {
        values.has_grown = false;
        let paths = Paths::holding([Hand::new()]);
        let mut walker =
            Walker { module, frames, values, paths, dealing: Dealing::default(), seen: Sightings::default() };
        walker.body(&mut Frame { function, first, breaks: HashMap::new() }, &function.body);
        if !walker.values.has_grown {
            walker.paths.hands().for_each(|hand| walker.dealing.finish(hand));
            return (walker.seen, walker.dealing);
        }
        frames = walker.frames;
        values = walker.values;
    }
}

impl<'m> Walker<'m> {
    fn body(&mut self, frame: &mut Frame<'m>, body: &'m [Located]) {
        for located in body {
            if self.paths.is_empty() {
                return;
            }
            let site = (frame.first, std::ptr::from_ref(located).addr());
            self.statement(frame, site, &located.statement);
        }
    }

    fn statement(&mut self, frame: &mut Frame<'m>, site: Site, statement: &'m Statement) {
        match statement {
            Statement::Set(local, Value::Call(callee, args)) => self.call(frame, site, *local, *callee, args),
            Statement::Set(local, Value::Binary(op @ (BinaryOp::Lt | BinaryOp::Ge), _, end))
                if let Some(shares) = self.shares_ending_at(frame, *end) =>
            {
                self.test_for_item(site, &shares, frame.first + local, *op == BinaryOp::Lt);
            }
            Statement::Set(local, value) => self.set(frame, *local, value),
            Statement::Write(place, value) => self.write(frame, place, *value),
            Statement::If(condition, then, otherwise) => self.branch(frame, *condition, then, otherwise),
            Statement::Block(label, body) => {
                self.body(frame, body);
                self.paths.join(frame.breaks.remove(label).unwrap_or_default());
            }
            Statement::Loop(label, body) => self.repeat(frame, site, *label, None, body),
            Statement::Count(label, counter, body) => self.repeat(frame, site, *label, Some(counter), body),
            Statement::Break(label) => {
                frame.breaks.entry(*label).or_default().join(std::mem::take(&mut self.paths));
            }
            Statement::Fail(..) => self.paths = Paths::default(),
            Statement::Print(_, values) => {
                self.seen.print = true;
                self.seen.use_of_position |= self.is_positional(frame, values);
            }
        }
    }

    fn branch(&mut self, frame: &mut Frame<'m>, condition: Operand, then: &'m Body, otherwise: &'m Body) {
        self.seen.use_of_position |= self.is_positional(frame, &[condition]);
        let is_false = !self.operand(frame, condition).is_opaque;
        let mut failing = Paths::default();
        for (hand, constants) in self.paths.take() {
            let known = if is_false { Some(0) } else { frame.constant(condition, &constants) };
            if known != Some(1) {
                failing.add(hand.clone(), constants.clone());
            }
            if known != Some(0) {
                self.paths.add(hand, constants);
            }
        }
        self.body(frame, then);
        let after_then = std::mem::replace(&mut self.paths, failing);
        self.body(frame, otherwise);
        self.paths.join(after_then);
    }

    /// Walks a loop's body once for each hand that a pass can start with. No pass starts with any constants.
    fn repeat(
        &mut self,
        frame: &mut Frame<'m>,
        site: Site,
        label: Label,
        counter: Option<&Counter>,
        body: &'m Body,
    ) {
        self.dealing.loops.push(site);
        let mut tried = BTreeSet::new();
        let mut exits = Paths::default();
        loop {
            let untried = self.paths.take().map(|(hand, _)| hand).filter(|hand| tried.insert(hand.clone()));
            self.paths = Paths::holding(untried);
            if self.paths.is_empty() {
                break;
            }
            if let Some(counter) = counter {
                exits.join(self.count(frame, site, counter));
            }
            self.body(frame, body);
        }
        self.dealing.loops.pop();
        self.paths = exits;
        self.paths.join(frame.breaks.remove(&label).unwrap_or_default());
    }

    /// Starts a pass of a counted loop, and gives the paths on which it ends instead.
    fn count(&mut self, frame: &Frame, site: Site, counter: &Counter) -> Paths {
        let is_positional = self.is_positional(frame, &[counter.start, counter.end, counter.step]);
        self.seen.use_of_position |= is_positional;
        self.values.write(frame.first + counter.item, &[], &Facts::computed(is_positional));
        match self.shares_ending_at(frame, counter.end) {
            Some(shares) => self.draw(site, &shares),
            None => self.paths.clone(),
        }
    }

    /// The shares whose end an operand may be, if one of them is the grid's.
    fn shares_ending_at(&self, frame: &Frame, operand: Operand) -> Option<BTreeSet<ShareId>> {
        let Operand::Local(local) = operand else { return None };
        let ends = &self.values.whole(frame.first + local).ends;
        ends.iter().any(|&share| share != ShareId::InBlock).then(|| ends.clone())
    }

    /// Goes on with an item, and gives the paths on which there was none.
    fn draw(&mut self, site: Site, shares: &BTreeSet<ShareId>) -> Paths {
        let mut without = Paths::default();
        for (hand, constants) in self.paths.take() {
            self.paths.add(self.dealing.draw(site, shares, &hand), constants.clone());
            without.add(Hand::new(), constants);
        }
        without
    }

    /// A comparison with a share's end, which is a draw. `if_item` is its result if there is an item.
    fn test_for_item(&mut self, site: Site, shares: &BTreeSet<ShareId>, result: Variable, if_item: bool) {
        self.values.write(result, &[], &Facts::opaque());
        let mut without = self.draw(site, shares);
        without.set(result, |_| Some((!if_item).into()));
        self.paths.set(result, |_| Some(if_item.into()));
        self.paths.join(without);
    }

    fn call(&mut self, caller: &Frame, site: Site, result: LocalId, callee: FunctionId, args: &[Operand]) {
        let function = &self.module.functions[callee];
        if function.role.is_some() || function.maths.is_some() {
            let facts = match function.role {
                Some(role) => self.play(site, role),
                None => Facts::computed(self.is_positional(caller, args)),
            };
            return self.assign(caller, result, &facts, |_| None);
        }
        let first = *self.frames.entry(site).or_insert_with(|| self.values.add_frame(function.locals.len()));
        let mut frame = Frame { function, first, breaks: HashMap::new() };
        for (parameter, &arg) in args.iter().enumerate() {
            let facts = self.operand(caller, arg);
            self.assign(&frame, parameter, &facts, |constants| caller.constant(arg, constants));
        }
        self.body(&mut frame, &function.body);
        let returned = Operand::Local(function.result);
        let facts = self.operand(&frame, returned);
        self.assign(caller, result, &facts, |constants| frame.constant(returned, constants));
        self.paths.forget_from(first);
    }

    /// What a function with a role returns.
    fn play(&mut self, site: Site, role: Role) -> Facts {
        let Role::Share { among, end } = role else {
            self.seen.position = true;
            return Facts::computed(true);
        };
        self.seen.block |= matches!(among, Among::Blocks | Among::OneBlock);
        let mut id = ShareId::InBlock;
        if among != Among::OneBlock {
            id = ShareId::Grid(site);
            self.paths.hands().for_each(|hand| self.dealing.make_share(site, among, hand));
        }
        let mut share = Facts::opaque();
        share.fields.entry((0, end)).or_default().ends.insert(id);
        share
    }
}
