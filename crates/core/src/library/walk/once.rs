//! `into_iter` of an `Option` or a `Result`, or of a reference to one.

use crate::device;
use crate::library::intrinsics::{Any, same};

iterator! {
    pub struct Once {
        pub item: Option<Any>,
    }
    Next => next,
    NextBack => next,
    Remaining => len,
}

/// Where `option` is really a reference, the pattern binds a reference too.
#[device(crate = crate)]
pub fn iterate_option(option: Any) -> Once {
    let item = if let Some(item) = same::<_, Option<Any>>(option) { Some(item) } else { None };
    Once { item }
}

#[device(crate = crate)]
pub fn iterate_result(result: Any) -> Once {
    let item = if let Ok(item) = same::<_, Result<Any, Any>>(result) { Some(item) } else { None };
    Once { item }
}

#[device(crate = crate)]
fn next(once: &mut Once) -> Option<Any> {
    once.item.take()
}

#[device(crate = crate)]
fn len(once: &Once) -> usize {
    once.item.is_some() as usize
}
