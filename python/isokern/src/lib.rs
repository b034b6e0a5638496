//! The compiled part of the Python package `isokern`. Its functions fill arrays that the Python part has made.

#![forbid(unsafe_code)]

mod exact;
mod histogram;
mod primitives;

use isokern_python::{Form, Module};
use pyo3::prelude::*;

use exact::{exact_sum, scatter_add};
use histogram::{count, histogram};
use primitives::{argsort, scan, sort, sum};

macro_rules! for_numbers {
    ($form:ident) => {
        vec![$form::<f32>(), $form::<f64>(), $form::<i32>(), $form::<i64>()]
    };
}

macro_rules! kernels {
    ($($kernel:ty),*) => {
        vec![$(Form::kernel::<$kernel, 0>()),*]
    };
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    let mut module = Module::new(module);
    module.add("sum", "", for_numbers!(sum))?;
    module.add("scan", "", for_numbers!(scan))?;
    module.add("sort", "", for_numbers!(sort))?;
    module.add("argsort", "", for_numbers!(argsort))?;
    let mut forms = for_numbers!(histogram);
    forms.extend([histogram::<u32>(), histogram::<u64>()]);
    module.add("histogram", "", forms)?;
    module.add("count", "", vec![count::<i32>(), count::<i64>()])?;
    module.add("exact_sum", "", kernels!(exact_sum<f32>, exact_sum<f64>))?;
    let forms =
        kernels!(scatter_add<i32, f32>, scatter_add<i64, f32>, scatter_add<i32, f64>, scatter_add<i64, f64>);
    module.add("scatter_add", "", forms)?;
    module.finish()
}
