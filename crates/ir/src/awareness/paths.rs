//! The ways in which a thread can have come to one point of a program.

use std::collections::BTreeMap;

use super::dealing::Hand;
use super::values::Variable;

/// The variables that are constants on a path: scalars by their bits, and enums by those of their tags. This is how a
/// `None` from an iterator's `next` is seen to end a loop just when a share has run out.
pub(super) type Constants = BTreeMap<Variable, u64>;

/// One path for each hand that the thread may hold. A point that cannot be reached has none.
#[derive(Clone, Default)]
pub(super) struct Paths(BTreeMap<Hand, Constants>);

impl Paths {
    pub fn holding(hands: impl IntoIterator<Item = Hand>) -> Self {
        Self(hands.into_iter().map(|hand| (hand, Constants::new())).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn hands(&self) -> impl Iterator<Item = &Hand> {
        self.0.keys()
    }

    pub fn holds_item(&self) -> bool {
        self.hands().any(|hand| !hand.is_empty())
    }

    pub fn take(&mut self) -> impl Iterator<Item = (Hand, Constants)> + use<> {
        std::mem::take(&mut self.0).into_iter()
    }

    /// Where two paths have one hand, only what holds on both is kept.
    pub fn add(&mut self, hand: Hand, constants: Constants) {
        match self.0.get_mut(&hand) {
            Some(known) => known.retain(|variable, bits| constants.get(variable) == Some(bits)),
            None => _ = self.0.insert(hand, constants),
        }
    }

    pub fn join(&mut self, mut other: Self) {
        other.take().for_each(|(hand, constants)| self.add(hand, constants));
    }

    /// Changes what each path knows of a variable.
    pub fn set(&mut self, variable: Variable, value: impl Fn(&Constants) -> Option<u64>) {
        for constants in self.0.values_mut() {
            match value(constants) {
                Some(bits) => constants.insert(variable, bits),
                None => constants.remove(&variable),
            };
        }
    }

    /// Drops the variables of a call that has returned. They are the last, as a call's frame is made after its caller's.
    pub fn forget_from(&mut self, first: Variable) {
        self.0.values_mut().for_each(|constants| drop(constants.split_off(&first)));
    }
}
