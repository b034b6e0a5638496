//! Kernels for Python. `pip install .` builds them, and the list at the end says which Python gets.

use isokern::prelude::*;
use isokern::{Dual, Out2, Random, Real, Tallies, View2};

/// Adds `a * x` to `y`.
#[kernel]
fn axpy<T: Real>(t: Thread, a: T, x: &[T], y: Out<T>) {
    assert!(x.len() == y.len(), "x and y differ in length");
    for (i, y) in t.own(y) {
        *y += a * x[i];
    }
}

#[device]
fn mish_of<T: Real>(x: T) -> T {
    // Beyond this the factor is 1, and its terms would overflow.
    if x > T::of(20.0) { x } else { x * x.exp().ln_1p().tanh() }
}

/// Sets `y` to the Mish activation of `x`.
#[kernel]
fn mish<T: Real>(t: Thread, x: &[T], y: Out<T>) {
    for (i, y) in t.own(y) {
        *y = mish_of(x[i]);
    }
}

/// Sets `grad_x` to `grad_y` times the derivative of `mish` at `x`.
#[kernel]
fn mish_backward<T: Real>(t: Thread, x: &[T], grad_y: &[T], grad_x: Out<T>) {
    for (i, grad_x) in t.own(grad_x) {
        *grad_x = grad_y[i] * mish_of(Dual::variable(x[i])).slope;
    }
}

/// Sets each inner pixel of `out` to the mean of its four neighbours in `image`. Both may have any strides.
#[kernel]
fn blur(t: Thread, image: View2<f32>, out: Out2<f32>) {
    for ([y, x], out) in t.own(out.interior(1)) {
        *out = (image[[y - 1, x]] + image[[y + 1, x]] + image[[y, x - 1]] + image[[y, x + 1]]) / 4.0;
    }
}

#[derive(Clone, Copy, Data)]
pub struct Shower {
    drops: usize,
    seed: u64,
}

impl isokern_python::ByValue for Shower {}

/// Sets `buckets` to the exact sums of the drops that fall into each.
#[kernel]
fn rain(t: Thread, shower: Shower, buckets: Tallies<f32>) {
    for drop in t.stride(shower.drops) {
        let mut random = Random::new(shower.seed, drop as u64);
        buckets.add(random.range(0..buckets.len()), random.exponential());
    }
}

/// Sets `lengths` to those of the rows of `points`.
#[kernel]
fn norms(t: Thread, points: &[[f32; 3]], lengths: Out<f32>) {
    for (i, length) in t.own(lengths) {
        *length = points[i].iter().map(|along| along * along).sum::<f32>().sqrt();
    }
}

isokern_python::module! {
    /// My kernels.
    mod _native {
        axpy = axpy<f32> | axpy<f64>;
        mish = mish<f32> | mish<f64>;
        mish_backward = mish_backward<f32> | mish_backward<f64>;
        blur;
        rain;
        norms;
    }
}
