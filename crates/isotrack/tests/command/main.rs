//! Runs the `isotrack` binary as a user would, on the backend that `ISOKERN_BACKEND` selects.

mod backends;
mod bad_input;
mod chain;
mod dialects;
mod faults;
mod reconstruct;
mod report;
mod scoring;
mod settings;
mod support;
