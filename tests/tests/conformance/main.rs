//! What every backend must do. The suite runs on the one that `ISOKERN_BACKEND` selects.
//!
//! Tests that need a GPU are ignored unless `--include-ignored` is given.

mod collectives;
mod lanes;
mod language;
mod maths;
mod numerics;
mod primitives;
mod roots;
mod runtime;
mod tracker;

use std::sync::LazyLock;

use isokern::Device;

/// The device under test, which all tests share. Each test makes its own streams.
fn device() -> &'static Device {
    static DEVICE: LazyLock<Device> =
        LazyLock::new(|| Device::from_env().unwrap_or_else(|error| panic!("{error}")));
    &DEVICE
}
