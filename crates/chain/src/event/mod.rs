//! What a chain works with during one event.

mod arena;
mod array;
mod capacity;
mod download;
mod lane;
mod run;
mod side;

pub(crate) use arena::Lifetime;
pub use array::Array;
pub use capacity::Capacity;
pub(crate) use capacity::Scales;
pub use download::Download;
pub(crate) use download::pause;
pub use lane::{Done, Lane};
pub use run::Run;
pub(crate) use side::{Side, Slot};
