//! The primitives, each as a function's form for one type.

use isokern::prelude::*;
use isokern::{Float, Result, for_each};
use isokern_primitives::{Binning, Key, Operator, Primitives, Scratch, Sum, UnitBins};
use isokern_python::{Element, Form, Workspace};

/// Makes a call with the scratch memory that the stream keeps.
fn with_scratch(workspace: &mut Workspace, call: impl FnOnce(Primitives) -> Result<()>) -> Result<()> {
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

/// Bins of one width, of which the last also has its upper edge, as NumPy's does.
#[derive(Clone, Copy, Data)]
struct ClosedBins {
    low: f64,
    high: f64,
}

#[device]
impl<T: Float> Binning<T> for ClosedBins {
    fn bin(self, item: T, bins: usize) -> Option<usize> {
        let item = item.to_f64();
        if !(item >= self.low && item <= self.high) {
            return None;
        }
        let width = (self.high - self.low) / bins as f64;
        let edge = |bin: usize| self.low + bin as f64 * width;
        // The quotient may be off by one beside an edge.
        let bin = (((item - self.low) / width) as usize).min(bins - 1);
        Some(if item < edge(bin) {
            bin - 1
        } else {
            bin + (bin + 1 < bins && item >= edge(bin + 1)) as usize
        })
    }
}

pub fn histogram<T: Element + Float>() -> Form {
    Form::host::<(&[T], f64, f64, Out<u32>)>(
        &["x", "low", "high", "counts"],
        |workspace, (x, low, high, counts)| {
            let bins = ClosedBins { low: *low, high: *high };
            with_scratch(workspace, |call| call.histogram(bins, x.view(), counts.view_mut()))
        },
    )
}

pub fn count<T: Element>() -> Form
where
    UnitBins: Binning<T>,
{
    Form::host::<(&[T], Out<u32>)>(&["x", "counts"], |workspace, (x, counts)| {
        with_scratch(workspace, |call| call.histogram(UnitBins::starting_at(0), x.view(), counts.view_mut()))
    })
}
