//! A call from Python, from its arguments to its launch.

use isokern::Grid;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};
use smallvec::{SmallVec, smallvec};

use crate::error::{Argument, exception};
use crate::form::Form;
use crate::gather::{Gathered, gather};
use crate::kind::{Access, Kind};
use crate::library::Library;
use crate::parameter::Given;
use crate::target::Target;
use crate::value;

/// The keyword that gives a launch `Grid::items`.
pub const GRID: &str = "grid_items";

type Objects<'py> = SmallVec<[Bound<'py, PyAny>; 8]>;

pub struct Function {
    pub name: &'static str,
    /// Those of the parameters, as Python can write them.
    pub names: Vec<String>,
    /// At least one. All have arrays in the same places.
    pub forms: Vec<Form>,
}

impl Function {
    fn argument(&self, index: usize) -> Argument<'_> {
        Argument { function: self.name, name: &self.names[index] }
    }

    pub fn call(&self, positional: &Bound<PyTuple>, keywords: Option<&Bound<PyDict>>) -> PyResult<()> {
        let py = positional.py();
        let (objects, grid) = self.bind(positional, keywords)?;
        let is_array = |(index, _): &(usize, _)| matches!(self.forms[0].kinds[*index], Kind::Array(_));
        let gathered = gather(objects.iter().enumerate().filter(is_array), |index| self.argument(index))?;
        let form = self.choose(&gathered)?;
        let given = self.check(form, &objects, &gathered)?;
        for (given, object) in given.iter().zip(&objects) {
            if matches!(given, Given::Array(array) if array.access == Access::Write) {
                Library::of(object)?.note_write(object)?;
            }
        }

        let Gathered { arrays, place, stream, waits } = gathered;
        let target = Target::find(py, place, stream)?;
        // SAFETY: the arguments have been checked, and are on the target's device. Their owners are dropped only after
        // a wait for the stream, here or by the keeper.
        let result =
            py.detach(|| target.work(waits, |workspace| unsafe { form.run(&given, grid, workspace) }));
        if !waits {
            let spans = given
                .iter()
                .filter_map(|it| if let Given::Array(array) = it { Some(&array.bytes) } else { None });
            target.keep(py, spans.cloned().zip(arrays.into_iter().map(|(_, array)| array.owner)));
        }
        result.map_err(exception)
    }

    /// An object for each parameter, and the grid.
    fn bind<'py>(
        &self,
        positional: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<(Objects<'py>, Grid)> {
        let refuse = |why: String| PyTypeError::new_err(format!("{}() {why}", self.name));
        let (count, given) = (self.names.len(), positional.len());
        if given > count {
            return Err(refuse(format!(
                "takes {count} arguments ({}), but {given} were given",
                self.names.join(", ")
            )));
        }
        let mut objects: SmallVec<[_; 8]> = positional.iter().map(Some).collect();
        objects.resize(count, None);
        let mut grid = Grid::auto();
        for (key, object) in keywords.into_iter().flatten() {
            let key = key.cast::<PyString>()?.to_str()?;
            match self.names.iter().position(|name| name == key) {
                Some(index) if index < given => return Err(refuse(format!("got `{key}` twice"))),
                Some(index) => objects[index] = Some(object),
                None if key == GRID && self.forms[0].has_grid => {
                    let blame =
                        |error| Argument { function: self.name, name: GRID }.blame(object.py(), error);
                    grid = object.extract::<Option<usize>>().map_err(blame)?.map_or(grid, Grid::items);
                }
                None => return Err(refuse(format!("has no argument `{key}`"))),
            }
        }
        let named = objects.into_iter().zip(&self.names);
        let objects =
            named.map(|(object, name)| object.ok_or_else(|| refuse(format!("lacks the argument `{name}`"))));
        Ok((objects.collect::<PyResult<_>>()?, grid))
    }

    /// The first form that takes the arrays' types. Without one, the first array that rules out the last is blamed.
    fn choose(&self, gathered: &Gathered) -> PyResult<&Form> {
        let mut left: SmallVec<[&Form; 8]> = self.forms.iter().collect();
        for (index, array) in &gathered.arrays {
            let dtype = |form: &Form| {
                if let Kind::Array(kind) = form.kinds[*index] { Some(kind.dtype) } else { None }
            };
            if left.iter().all(|form| dtype(form) != Some(array.dtype)) {
                let mut wanted =
                    Vec::from_iter(left.iter().filter_map(|form| Some(dtype(form)?.to_string())));
                wanted.sort();
                wanted.dedup();
                let why = format!("it must hold {}, not {}", wanted.join(" or "), array.dtype);
                return Err(PyTypeError::new_err(self.argument(*index).says(why)));
            }
            left.retain(|form| dtype(form) == Some(array.dtype));
        }
        Ok(left[0])
    }

    fn check(&self, form: &Form, objects: &Objects, gathered: &Gathered) -> PyResult<SmallVec<[Given; 6]>> {
        let mut all = SmallVec::<[Given; 6]>::new();
        let mut arrays = gathered.arrays.iter();
        for (index, (kind, object)) in form.kinds.iter().zip(objects).enumerate() {
            let refuse = |why| PyValueError::new_err(self.argument(index).says(why));
            all.push(match kind {
                Kind::Value { ty, bytes } => {
                    let mut bytes = smallvec![0; *bytes];
                    value::write(object, ty, &mut bytes)
                        .map_err(|error| self.argument(index).blame(object.py(), error))?;
                    Given::Bytes(bytes)
                }
                Kind::Array(kind) => {
                    let array =
                        kind.check(&arrays.next().expect("each has been gathered").1).map_err(refuse)?;
                    let clashes =
                        |other: &Given| matches!(other, Given::Array(other) if array.clashes_with(other));
                    if let Some(other) = all.iter().position(clashes) {
                        let other = &self.names[other];
                        return Err(refuse(format!(
                            "its memory overlaps that of `{other}`, and the kernel writes one of them"
                        )));
                    }
                    Given::Array(array)
                }
            });
        }
        Ok(all)
    }
}
