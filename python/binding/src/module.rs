//! A Python module of functions, with their docstrings and their stub.

use std::collections::BTreeSet;
use std::ffi::{CStr, CString};

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyCFunction;

use crate::error::{KernelError, exception};
use crate::form::Form;
use crate::function::{Function, GRID};
use crate::kind::Kind;
use crate::target::Target;
use crate::value;

const STUB_START: &str = r#"# Written from the Rust by each build.
from collections.abc import Sequence as _Sequence
from typing import Any as _Any
from typing import Protocol as _Protocol
from typing import TypeAlias as _TypeAlias

from typing_extensions import Buffer as _Buffer

class _DLPack(_Protocol):
    @property
    def __dlpack__(self) -> _Any: ...

_Array: _TypeAlias = _DLPack | _Buffer

class KernelError(RuntimeError): ...

def synchronize(*, free: bool = False) -> None: ...
"#;

/// Waits for all that this module has queued on GPUs, and raises any failure of it.
///
/// With `free`, it also gives up the working memory that is kept from call to call.
#[pyfunction]
#[pyo3(signature = (*, free = false))]
fn synchronize(py: Python, free: bool) -> PyResult<()> {
    let targets = Target::all(py);
    let mut errors = py.detach(|| Vec::from_iter(targets.iter().filter_map(|it| it.synchronize(free).err())));
    let Some(last) = errors.pop().map(exception) else { return Ok(()) };
    for other in errors {
        last.add_note(py, other.to_string())?;
    }
    Err(last)
}

/// Fills a Python module. [`module!`](crate::module) does this for kernels.
pub struct Module<'a, 'py> {
    module: &'a Bound<'py, PyModule>,
    stub: String,
}

impl<'a, 'py> Module<'a, 'py> {
    /// Starts with no functions.
    pub fn new(module: &'a Bound<'py, PyModule>) -> Self {
        Self { module, stub: STUB_START.into() }
    }

    /// Adds a function that runs the first of its forms that takes the arrays' types. An empty `doc` gives it that
    /// of the first.
    pub fn add(&mut self, name: &'static str, doc: &str, forms: Vec<Form>) -> PyResult<()> {
        let py = self.module.py();
        let arrays =
            |form: &Form| Vec::from_iter(form.kinds.iter().map(|kind| matches!(kind, Kind::Array(_))));
        let is_alike =
            |form: &Form| form.names.len() == form.kinds.len() && arrays(form) == arrays(&forms[0]);
        if forms.is_empty() || !forms.iter().all(is_alike) {
            return Err(PyTypeError::new_err(format!(
                "the forms of {name} must have arrays and values in the same places"
            )));
        }
        let name = python_name(py, name)?.leak();
        if ["synchronize", "KernelError"].contains(&&*name) || self.module.hasattr(&*name)? {
            return Err(PyTypeError::new_err(format!("the module has a {name} already")));
        }
        let names = forms[0].names.iter().map(|name| python_name(py, name)).collect::<PyResult<_>>()?;
        let function = Function { name, names, forms };
        let doc = docstring(if doc.is_empty() { function.forms[0].doc } else { doc }, &function);

        // Python's own literal keeps the text text.
        let literal = pyo3::types::PyString::new(py, &doc).repr()?;
        self.stub += &format!("def {name}({}) -> None:\n    {literal}\n\n", signature(&function, true));
        let doc = format!("{name}({})\n--\n\n{doc}", signature(&function, false));
        let [c_name, c_doc] = [&*name, &doc].map(lasting);
        let call = PyCFunction::new_closure(py, Some(c_name), Some(c_doc), move |positional, keywords| {
            function.call(positional, keywords).map(|()| positional.py().None())
        })?;
        self.module.add(c_name.to_string_lossy(), call)
    }

    /// Adds `KernelError` and `synchronize`, which also runs when Python exits, and the stub's text as `__stub__`.
    pub fn finish(self) -> PyResult<()> {
        let Self { module, stub } = self;
        let py = module.py();
        let error = py.get_type::<KernelError>();
        // Pickle finds a class by this, as when it comes from a pool of processes.
        error.setattr("__module__", module.name()?)?;
        module.add("KernelError", error)?;
        let synchronize = wrap_pyfunction!(synchronize, module)?;
        py.import("atexit")?.call_method1("register", (&synchronize,))?;
        module.add_function(synchronize)?;
        module.setattr("__stub__", format!("{}\n", stub.trim_end()))
    }
}

fn lasting(text: &str) -> &'static CStr {
    Box::leak(CString::new(text.replace('\0', "")).expect("it has no zero").into_boxed_c_str())
}

/// A keyword such as `lambda` gets an underscore.
fn python_name(py: Python, name: &str) -> PyResult<String> {
    let name = name.trim_start_matches("r#");
    let is_taken = name == GRID || py.import("keyword")?.call_method1("iskeyword", (name,))?.is_truthy()?;
    Ok(if is_taken { format!("{name}_") } else { name.into() })
}

fn signature(Function { names, forms, .. }: &Function, has_hints: bool) -> String {
    let parameter = |(index, name): (usize, &String)| {
        let hints = BTreeSet::from_iter(forms.iter().map(|form| match &form.kinds[index] {
            Kind::Value { ty, .. } => value::hint(ty),
            Kind::Array(_) => "_Array".into(),
        }));
        if has_hints { format!("{name}: {}", Vec::from_iter(hints).join(" | ")) } else { name.clone() }
    };
    let grid = if has_hints { format!("*, {GRID}: int | None = None") } else { format!("*, {GRID}=None") };
    let parameters = names.iter().enumerate().map(parameter);
    Vec::from_iter(parameters.chain(forms[0].has_grid.then_some(grid))).join(", ")
}

/// The doc comment, and what each parameter takes.
fn docstring(comment: &str, Function { names, forms, .. }: &Function) -> String {
    let mut lines =
        Vec::from_iter(comment.lines().map(|line| line.strip_prefix(' ').unwrap_or(line).to_string()));
    lines.push(String::new());
    for (index, name) in names.iter().enumerate() {
        let mut kinds = Vec::new();
        for form in forms {
            let kind = match &form.kinds[index] {
                Kind::Value { ty, .. } => ty.to_string(),
                Kind::Array(kind) => kind.describe(),
            };
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        lines.push(format!("{name}: {}", kinds.join("; or ")));
    }
    lines.join("\n").trim().into()
}
