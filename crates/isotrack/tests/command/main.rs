//! Runs the `isotrack` binary as a user would, on the backend that `ISOKERN_BACKEND` selects.

mod backends;
mod bad_input;
mod calibration;
mod chain;
mod combine;
mod dialects;
mod events;
mod faults;
mod field;
mod formats;
mod geometry;
mod guesses;
mod layout;
mod memory;
#[cfg(unix)]
mod pipes;
mod reconstruct;
mod report;
mod scoring;
mod settings;
mod stale;
mod stored;
mod strangers;
mod support;
mod tune;
