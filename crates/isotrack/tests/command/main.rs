//! Runs the `isotrack` binary as a user would, on the backend that `ISOKERN_BACKEND` selects.

mod backends;
mod bad_input;
mod chain;
mod dialects;
mod events;
mod faults;
mod formats;
mod layout;
mod reconstruct;
mod report;
mod scoring;
mod settings;
mod support;
mod tune;
