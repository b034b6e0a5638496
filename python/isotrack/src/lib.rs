//! The compiled part of the Python package `isotrack`.

mod input;
mod output;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use isotrack::Source;
use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;

use output::Event;

/// The system's allocator gives large blocks back at once, and each event would then spend most of its time on new pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pyo3::create_exception!(isotrack, Error, PyValueError, "What the command would refuse, with its message.");

fn exception(py: Python, error: anyhow::Error) -> PyErr {
    match error.downcast_ref::<PyErr>() {
        Some(raised) if raised.is_instance_of::<PyKeyboardInterrupt>(py) => raised.clone_ref(py),
        _ => Error::new_err(format!("{error:#}")),
    }
}

#[pyclass(frozen)]
struct Session {
    session: Mutex<isotrack::Session>,
    #[pyo3(get)]
    device: String,
}

#[pymethods]
impl Session {
    #[new]
    fn new(py: Python, flags: Vec<OsString>) -> PyResult<Self> {
        let session = py.detach(|| isotrack::Session::new(flags)).map_err(|error| exception(py, error))?;
        Ok(Self { device: session.device().into(), session: Mutex::new(session) })
    }

    /// `source` is a path, or a `Columns` of the Python part. Warnings go to `warn`, also before an error.
    fn reconstruct(&self, source: &Bound<PyAny>, warn: &Bound<PyAny>) -> PyResult<Vec<Event>> {
        let py = source.py();
        let source = match source.extract() {
            Ok(path) => Source::File(path),
            Err(_) => Source::Table(Box::new(input::Columns::new(source)?)),
        };
        let (events, warnings) = py.detach(|| {
            self.session.lock().unwrap_or_else(PoisonError::into_inner).reconstruct(source, output::event)
        });
        for warning in warnings {
            warn.call1((warning.trim_start_matches("warning: "),))?;
        }
        events.map_err(|error| exception(py, error))
    }
}

/// Runs the command, and says whether it succeeded.
#[pyfunction]
fn run(py: Python, arguments: Vec<OsString>) -> bool {
    py.detach(|| isotrack::run(arguments)) == ExitCode::SUCCESS
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("Error", module.py().get_type::<Error>())?;
    module.add_class::<Session>()?;
    module.add_function(wrap_pyfunction!(run, module)?)
}
