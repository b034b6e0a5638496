//! The primitives, each as a function's form for one type.

use isokern::prelude::*;
use isokern::{Result, for_each};
use isokern_primitives::{Key, Operator, Primitives, Scratch, Sum};
use isokern_python::{Element, Form, Workspace};

/// Makes a call with the scratch memory that the stream keeps.
pub fn with_scratch(workspace: &mut Workspace, call: impl FnOnce(Primitives) -> Result<()>) -> Result<()> {
    let mut scratch = workspace.take(|_: &Scratch| true).unwrap_or_default();
    let result = call(scratch.on(workspace.stream()));
    workspace.keep(scratch);
    result
}

pub fn sum<T: Element>() -> Form
where
    Sum: Operator<T>,
{
    Form::host::<(&[T], Out<T>)>(&["x", "total"], |workspace, (x, total)| {
        with_scratch(workspace, |call| call.reduce(Sum, x.view(), total.view_mut()))
    })
}

pub fn scan<T: Element>() -> Form
where
    Sum: Operator<T>,
{
    Form::host::<(&[T], bool, Out<T>)>(&["x", "exclusive", "sums"], |workspace, (x, exclusive, sums)| {
        with_scratch(workspace, |call| match exclusive {
            true => call.exclusive_scan(Sum, x.view(), sums.view_mut()),
            false => call.inclusive_scan(Sum, x.view(), sums.view_mut()),
        })
    })
}

pub fn sort<T: Element + Key>() -> Form {
    Form::host::<(&[T], Out<T>)>(&["x", "ordered"], |workspace, (x, ordered)| {
        workspace.stream().copy(x.view(), ordered.view_mut())?;
        with_scratch(workspace, |call| call.sort(ordered.view_mut()))
    })
}

pub fn argsort<T: Element + Key>() -> Form {
    Form::host::<(&[T], Out<T>, Out<u32>)>(&["x", "ordered", "order"], |workspace, (x, ordered, order)| {
        let stream = workspace.stream();
        stream.copy(x.view(), ordered.view_mut())?;
        number(stream, order.view_mut())?;
        with_scratch(workspace, |call| call.sort_by_key(ordered.view_mut(), order.view_mut()))
    })
}

fn number(stream: &Stream, order: ViewMut<u32>) -> Result<Event> {
    for_each!(stream, |at: usize, item: &mut u32| *item = at as u32, (0..order.len(), order))
}
