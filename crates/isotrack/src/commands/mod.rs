//! One module for each command, with its flags.

pub mod calibrate;
pub mod compare;
pub mod demonstrate;
pub mod devices;
pub mod reconstruct;
pub mod report;
pub mod score;
pub mod simulate;
pub mod tune;
