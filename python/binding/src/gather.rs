//! The arrays of one call, with their device and the stream that the call goes on.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use smallvec::SmallVec;

use crate::array::{Array, Place};
use crate::error::Argument;
use crate::library::{CallersStream, Library};

pub struct Gathered {
    /// Each with its parameter's number.
    pub arrays: SmallVec<[(usize, Array); 6]>,
    pub place: Place,
    /// On a GPU.
    pub stream: Option<CallersStream>,
    /// Whether the call must wait for its work, as some library's later work could otherwise overtake that.
    pub waits: bool,
}

/// `argument` names the numbered parameter.
pub fn gather<'a, 'py: 'a>(
    objects: impl Iterator<Item = (usize, &'a Bound<'py, PyAny>)>,
    argument: impl Fn(usize) -> Argument<'a>,
) -> PyResult<Gathered> {
    let mut given = SmallVec::<[_; 6]>::new();
    for (index, object) in objects {
        let library = Library::of(object).map_err(|error| argument(index).blame(object.py(), error))?;
        given.push((index, object, library));
    }
    given.sort_by_key(|(.., library)| library.rank());

    let mut all = Gathered { arrays: SmallVec::new(), place: Place::Host, stream: None, waits: false };
    for &(index, object, library) in &given {
        let py = object.py();
        all.waits |= library.rank() != given[0].2.rank();
        let stream_for = |device| {
            if all.stream.is_none() {
                let current = library.current_stream(py, device)?;
                all.waits |= current.is_none();
                all.stream = current.or(Some(CallersStream { handle: 0, object: None }));
            }
            let is_elsewhere = !all.arrays.is_empty() && all.place != Place::Cuda(device);
            Ok(all.stream.as_ref().filter(|_| !is_elsewhere).map_or(0, |stream| stream.handle))
        };
        let array = library.take(object, stream_for).map_err(|error| argument(index).blame(py, error))?;
        if let Some((first, _)) = all.arrays.first().filter(|_| array.place != all.place) {
            let why =
                format!("it is on {}, but `{}` is on {}", array.place, argument(*first).name, all.place);
            return Err(PyValueError::new_err(argument(index).says(why)));
        }
        all.place = array.place;
        all.arrays.push((index, array));
    }
    all.waits |= all.place == Place::Host;
    all.arrays.sort_unstable_by_key(|&(index, _)| index);
    Ok(all)
}
