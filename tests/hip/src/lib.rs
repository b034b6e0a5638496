//! A stand-in for ROCm's libraries, for tests only. `cargo xtask simulate` builds it and runs a command on it.
//!
//! Its hiprtc compiles the generated HIP source for the host under UBSan, and its runtime runs that on two
//! devices, with waves of 64 and of 32. It is stricter than ROCm: a handle works only while its own device
//! is current, and queued work runs only when something waits for it. It shares no declaration with the
//! backend, and says nothing about AMD's real runtime, compiler or hardware.
//!
//! Each exported function is as unsafe as ROCm's of that name: its pointers must be valid.

#![allow(non_snake_case)]

mod block;
mod compiler;
mod kernel;
mod machine;
mod memory;
mod rtc;
mod runtime;

use std::path::PathBuf;

/// Each device's architecture and wave width.
const DEVICES: [(&str, u32); 2] = [("gfx90a", 64), ("gfx1100", 32)];

/// Where compiled kernels and their sources go. Without it there are no devices, so that the stand-in
/// cannot be used by accident.
fn folder() -> Option<PathBuf> {
    std::env::var_os("ISOKERN_TEST_STAND_IN").map(PathBuf::from)
}

/// The failures among `hipError_t`.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Failure {
    InvalidValue = 1,
    OutOfMemory = 2,
    InvalidConfiguration = 9,
    InvalidDevicePointer = 17,
    NoDevice = 100,
    InvalidDevice = 101,
    InvalidImage = 200,
    NoBinaryForGpu = 209,
    InvalidHandle = 400,
    NotFound = 500,
    NotReady = 600,
    Launch = 719,
    Capturing = 900,
}

type Result<T = (), E = Failure> = std::result::Result<T, E>;

fn require(condition: bool, failure: Failure) -> Result {
    if condition { Ok(()) } else { Err(failure) }
}
