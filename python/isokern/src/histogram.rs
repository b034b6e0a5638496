//! Histograms with NumPy's bins.

use isokern::prelude::*;
use isokern_primitives::{Binning, UnitBins};
use isokern_python::{Element, Form};

use crate::primitives::with_scratch;

#[device]
pub trait Counted: Data {
    fn position(self) -> f64;

    /// What items of this type are compared with for an edge.
    fn edge(exact: f64) -> f64;
}

macro_rules! counted {
    ($($item:ty: $edge:ty),*) => {$(
        #[device]
        #[allow(clippy::unnecessary_cast)]
        impl Counted for $item {
            fn position(self) -> f64 {
                self as f64
            }

            fn edge(exact: f64) -> f64 {
                exact as $edge as f64
            }
        }
    )*};
}

counted!(f32: f32, f64: f64, i32: f64, i64: f64, u32: f64, u64: f64);

/// Bins of one width, of which the last also has its upper edge.
#[derive(Clone, Copy, Data)]
struct ClosedBins {
    low: f64,
    high: f64,
}

#[device]
impl<T: Counted> Binning<T> for ClosedBins {
    fn bin(self, item: T, bins: usize) -> Option<usize> {
        let item = item.position();
        if !(item.is_finite() && item >= T::edge(self.low) && item <= T::edge(self.high)) {
            return None;
        }
        let width = (self.high - self.low) / bins as f64;
        let edge = |bin: usize| T::edge(self.low + bin as f64 * width);
        // Rounding moves the edges and the quotient by little, as the caller refuses bins that it would swamp.
        let mut bin = (((item - self.low) / width) as usize).min(bins - 1);
        while item < edge(bin) {
            bin -= 1;
        }
        while bin + 1 < bins && item >= edge(bin + 1) {
            bin += 1;
        }
        Some(bin)
    }
}

pub fn histogram<T: Element + Counted>() -> Form {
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
