//! `Option`, `Result` and `bool`.

use std::{option, result};

use isokern_ir::Type;
use isokern_ir::source::{Fact, Operator};

use super::functions::replace;
use super::{callee, walk};
use crate::{Value, device};

pub(crate) fn operators_of_option(operator: Operator) -> Vec<(Option<Type>, Fact)> {
    match operator {
        Operator::IntoIter => vec![(None, Fact::Callee(callee!(walk::iterate_option)))],
        _ => vec![(None, Fact::Derived)],
    }
}

pub(crate) fn operators_of_result(operator: Operator) -> Vec<(Option<Type>, Fact)> {
    match operator {
        Operator::IntoIter => vec![(None, Fact::Callee(callee!(walk::iterate_result)))],
        _ => vec![(None, Fact::Derived)],
    }
}

#[device(crate = crate, extension)]
impl<T> OptionMethods<T> for Option<T> {
    fn is_some(&self) -> bool {
        matches!(self, Some(_))
    }
    fn is_none(&self) -> bool {
        matches!(self, None)
    }
    fn is_some_and(self, test: impl FnOnce(T) -> bool) -> bool {
        self.map_or(false, test)
    }
    fn is_none_or(self, test: impl FnOnce(T) -> bool) -> bool {
        self.map_or(true, test)
    }
    fn as_ref(&self) -> Option<&T> {
        if let Some(value) = self { Some(value) } else { None }
    }
    fn as_mut(&mut self) -> Option<&mut T> {
        if let Some(value) = self { Some(value) } else { None }
    }

    #[track_caller]
    fn unwrap(self) -> T {
        let Some(value) = self else { panic!("called `Option::unwrap()` on a `None` value") };
        value
    }

    /// What `expect` is rewritten to, as it applies to `Result` too.
    fn success(self) -> Option<T> {
        self
    }
    fn unwrap_or(self, default: T) -> T {
        if let Some(value) = self { value } else { default }
    }
    fn unwrap_or_else(self, default: impl FnOnce() -> T) -> T {
        if let Some(value) = self { value } else { default() }
    }
    fn unwrap_or_default(self) -> T
    where
        T: Default + Value,
    {
        if let Some(value) = self { value } else { T::default() }
    }
    fn map<U, F: FnOnce(T) -> U>(self, f: F) -> Option<U> {
        Some(f(self?))
    }
    fn map_or<U, F: FnOnce(T) -> U>(self, default: U, f: F) -> U {
        if let Some(value) = self { f(value) } else { default }
    }
    fn map_or_else<U, D: FnOnce() -> U, F: FnOnce(T) -> U>(self, default: D, f: F) -> U {
        if let Some(value) = self { f(value) } else { default() }
    }
    fn and<U>(self, other: Option<U>) -> Option<U> {
        if self.is_some() { other } else { None }
    }
    fn and_then<U, F: FnOnce(T) -> Option<U>>(self, f: F) -> Option<U> {
        f(self?)
    }
    fn filter(self, test: impl FnOnce(&T) -> bool) -> Option<T> {
        let value = self?;
        if test(&value) { Some(value) } else { None }
    }
    fn or(self, other: Option<T>) -> Option<T> {
        if self.is_some() { self } else { other }
    }
    fn or_else(self, other: impl FnOnce() -> Option<T>) -> Option<T> {
        if self.is_some() { self } else { other() }
    }
    fn xor(self, other: Option<T>) -> Option<T> {
        if self.is_some() == other.is_some() { None } else { self.or(other) }
    }
    fn zip<U>(self, other: Option<U>) -> Option<(T, U)> {
        Some((self?, other?))
    }
    fn ok_or<E>(self, error: E) -> Result<T, E> {
        if let Some(value) = self { Ok(value) } else { Err(error) }
    }
    fn ok_or_else<E, F: FnOnce() -> E>(self, error: F) -> Result<T, E> {
        if let Some(value) = self { Ok(value) } else { Err(error()) }
    }
    fn take(&mut self) -> Option<T> {
        replace(self, None)
    }
    fn replace(&mut self, value: T) -> Option<T> {
        replace(self, Some(value))
    }
    fn get_or_insert(&mut self, value: T) -> &mut T {
        if self.is_none() {
            *self = Some(value);
        }
        self.as_mut().unwrap()
    }
    fn get_or_insert_with<F: FnOnce() -> T>(&mut self, make: F) -> &mut T {
        if self.is_none() {
            *self = Some(make());
        }
        self.as_mut().unwrap()
    }
    fn get_or_insert_default(&mut self) -> &mut T
    where
        T: Default + Value,
    {
        self.get_or_insert_with(|| T::default())
    }
    fn insert(&mut self, value: T) -> &mut T {
        *self = Some(value);
        self.as_mut().unwrap()
    }
    fn take_if<P: FnOnce(&mut T) -> bool>(&mut self, test: P) -> Option<T> {
        if self.as_mut().is_some_and(test) { self.take() } else { None }
    }
    fn inspect<F: FnOnce(&T)>(self, f: F) -> Option<T> {
        self.as_ref().map(f);
        self
    }
    #[on_gpu(self.into_iter())]
    fn iter(&self) -> option::Iter<'_, T> {
        self.iter()
    }
    #[on_gpu(self.into_iter())]
    fn iter_mut(&mut self) -> option::IterMut<'_, T> {
        self.iter_mut()
    }
}

#[device(crate = crate, extension)]
impl<T: Copy> MutableOptionMethods<T> for Option<&mut T> {
    fn copied(self) -> Option<T> {
        Some(*self?)
    }
    fn cloned(self) -> Option<T> {
        Some(*self?)
    }
}

#[device(crate = crate, extension)]
impl<T, U> PairOptionMethods<T, U> for Option<(T, U)> {
    fn unzip(self) -> (Option<T>, Option<U>) {
        if let Some((first, second)) = self { (Some(first), Some(second)) } else { (None, None) }
    }
}

#[device(crate = crate, extension)]
impl<T, E> FallibleOptionMethods<T, E> for Option<Result<T, E>> {
    fn transpose(self) -> Result<Option<T>, E> {
        if let Some(result) = self { Ok(Some(result?)) } else { Ok(None) }
    }
}

#[device(crate = crate, extension)]
impl<T: Copy> BorrowedOptionMethods<T> for Option<&T> {
    fn copied(self) -> Option<T> {
        Some(*self?)
    }
    fn cloned(self) -> Option<T> {
        Some(*self?)
    }
}

#[device(crate = crate, extension)]
impl<T> NestedOptionMethods<T> for Option<Option<T>> {
    fn flatten(self) -> Option<T> {
        self?
    }
}

#[device(crate = crate, extension)]
impl<T, E> ResultMethods<T, E> for Result<T, E> {
    fn is_ok(&self) -> bool {
        matches!(self, Ok(_))
    }
    fn is_err(&self) -> bool {
        matches!(self, Err(_))
    }
    fn ok(self) -> Option<T> {
        if let Ok(value) = self { Some(value) } else { None }
    }
    fn err(self) -> Option<E> {
        if let Err(error) = self { Some(error) } else { None }
    }
    fn success(self) -> Option<T> {
        self.ok()
    }

    #[track_caller]
    fn unwrap(self) -> T {
        match self {
            Ok(value) => value,
            Err(_) => panic!("called `Result::unwrap()` on an `Err` value"),
        }
    }

    fn unwrap_or(self, default: T) -> T {
        self.ok().unwrap_or(default)
    }
    fn unwrap_or_else(self, default: impl FnOnce(E) -> T) -> T {
        match self {
            Ok(value) => value,
            Err(error) => default(error),
        }
    }
    fn map<U, F: FnOnce(T) -> U>(self, f: F) -> Result<U, E> {
        Ok(f(self?))
    }
    fn map_err<G, F: FnOnce(E) -> G>(self, f: F) -> Result<T, G> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(f(error)),
        }
    }
    fn and_then<U, F: FnOnce(T) -> Result<U, E>>(self, f: F) -> Result<U, E> {
        f(self?)
    }
    fn and<U>(self, other: Result<U, E>) -> Result<U, E> {
        self.and_then(|_| other)
    }
    fn or_else<G, F: FnOnce(E) -> Result<T, G>>(self, f: F) -> Result<T, G> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => f(error),
        }
    }
    fn or<G>(self, other: Result<T, G>) -> Result<T, G> {
        self.or_else(|_| other)
    }
    fn is_ok_and(self, test: impl FnOnce(T) -> bool) -> bool {
        self.ok().is_some_and(test)
    }
    fn is_err_and(self, test: impl FnOnce(E) -> bool) -> bool {
        self.err().is_some_and(test)
    }
    fn as_ref(&self) -> Result<&T, &E> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(error),
        }
    }
    fn as_mut(&mut self) -> Result<&mut T, &mut E> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(error),
        }
    }
    fn map_or<U, F: FnOnce(T) -> U>(self, default: U, f: F) -> U {
        self.ok().map_or(default, f)
    }
    fn map_or_else<U, D: FnOnce(E) -> U, F: FnOnce(T) -> U>(self, default: D, f: F) -> U {
        self.map(f).unwrap_or_else(default)
    }
    fn inspect<F: FnOnce(&T)>(self, f: F) -> Result<T, E> {
        self.as_ref().ok().map(f);
        self
    }
    fn inspect_err<F: FnOnce(&E)>(self, f: F) -> Result<T, E> {
        self.as_ref().err().map(f);
        self
    }
    fn unwrap_or_default(self) -> T
    where
        T: Default + Value,
    {
        self.ok().unwrap_or_default()
    }
    #[track_caller]
    fn unwrap_err(self) -> E {
        let Err(error) = self else { panic!("called `Result::unwrap_err()` on an `Ok` value") };
        error
    }
    #[on_gpu(self.into_iter())]
    fn iter(&self) -> result::Iter<'_, T> {
        self.iter()
    }
    #[on_gpu(self.into_iter())]
    fn iter_mut(&mut self) -> result::IterMut<'_, T> {
        self.iter_mut()
    }
}

#[device(crate = crate, extension)]
impl<T: Copy, E> BorrowedResultMethods<T, E> for Result<&T, E> {
    fn copied(self) -> Result<T, E> {
        Ok(*self?)
    }
    fn cloned(self) -> Result<T, E> {
        Ok(*self?)
    }
}

#[device(crate = crate, extension)]
impl<T: Copy, E> MutableResultMethods<T, E> for Result<&mut T, E> {
    fn copied(self) -> Result<T, E> {
        Ok(*self?)
    }
    fn cloned(self) -> Result<T, E> {
        Ok(*self?)
    }
}

#[device(crate = crate, extension)]
impl<T, E> OptionalResultMethods<T, E> for Result<Option<T>, E> {
    fn transpose(self) -> Option<Result<T, E>> {
        match self {
            Ok(option) => Some(Ok(option?)),
            Err(error) => Some(Err(error)),
        }
    }
}

#[device(crate = crate, extension)]
impl<T, E> NestedResultMethods<T, E> for Result<Result<T, E>, E> {
    fn flatten(self) -> Result<T, E> {
        self?
    }
}

#[device(crate = crate, extension)]
impl BoolMethods for bool {
    fn then<T, F: FnOnce() -> T>(self, f: F) -> Option<T> {
        if self { Some(f()) } else { None }
    }
    fn then_some<T>(self, value: T) -> Option<T> {
        if self { Some(value) } else { None }
    }
}
