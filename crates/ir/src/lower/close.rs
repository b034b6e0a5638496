//! The last pass, which gives each type its layout. No hole or unknown type gets past it.

use super::holes::Holes;
use super::{LowerError, Output};
use crate::source::Kernel;
use crate::*;

struct Closer<'a> {
    holes: &'a Holes,
    layouts: Layouts,
}

/// The program that lowering has put out, for a kernel with these parameters and this shared memory.
pub(super) fn close(
    kernel: &Kernel,
    holes: &Holes,
    output: Output,
    parameters: &[Parameter<Type>],
    shared: &Type,
) -> Result<Program, LowerError> {
    let layouts = Layouts::new(parameters.iter().map(|parameter| &parameter.ty));
    let mut closer = Closer { holes, layouts };
    let entry = output.functions.last().map(Function::start).unwrap_or_default();
    let mut module = Module {
        name: kernel.name.clone(),
        block_form: kernel.block_form,
        parameters: Vec::new(),
        shared: closer.ty(shared, entry)?,
        records: Vec::new(),
        functions: Vec::new(),
        statics: Vec::new(),
        sites: output.sites,
        prints: output.prints,
    };
    for Parameter { passing, ty } in parameters {
        module.parameters.push(Parameter { passing: *passing, ty: closer.ty(ty, entry)? });
    }
    for (ty, constant) in output.statics {
        module.statics.push((closer.ty(&ty, entry)?, constant));
    }
    for function in output.functions {
        let start = function.start();
        module.functions.push(function.try_map_types(|ty| closer.ty(&ty, start))?);
    }
    module.records = closer.layouts.into_records();
    Program::new(module)
}

impl Closer<'_> {
    fn ty(&mut self, ty: &Type, location: Location) -> Result<DeviceType, LowerError> {
        self.layouts.of(&self.holes.close(ty)).ok_or_else(|| LowerError {
            message: format!("a part of the type `{ty}` is not known here; give the value's type in a `let`"),
            location,
        })
    }
}
