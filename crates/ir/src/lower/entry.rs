//! The entry function, which gathers what the host passed into the kernel's arguments.

use super::builder::Builder;
use super::{Instance, LowerError, Lowering, Stop};
use crate::source::ParameterShape;
use crate::*;

/// Lowers the entry function and all that it calls; gives the parameters and the type of shared memory.
pub(super) fn lower_entry(lowering: &mut Lowering) -> Result<(Vec<Parameter<Type>>, Type), LowerError> {
    let kernel = lowering.kernel;
    let mut parameters = Vec::new();
    collect_leaves(&kernel.parameters, &mut parameters);
    let arguments = parameters.iter().map(Parameter::<Type>::received).collect();
    let instance = Instance { function: kernel.body.id, closure: None, arguments, caller: None };
    let definition = lowering.definition(kernel.body)?;
    let mut builder = Builder::new(lowering, definition, instance);

    let shared = match &kernel.context {
        Type::Record(context) if let Some(Type::Pointer(shared)) = context.field_types().next() => {
            (**shared).clone()
        }
        _ => Type::unit(),
    };
    let address = builder.compute(shared.clone().pointer(), Value::Address(Root::Shared.into()));
    let context = builder.compute(kernel.context.clone(), Value::Record(0, vec![address]));
    let args = assemble(&mut builder, &kernel.parameters, &mut 0);
    let run = builder.build_tables().and_then(|()| builder.call(kernel.body, vec![context, args]));
    if let Err(Stop::Error(error)) = run {
        return Err(error);
    }
    let result = builder.local(Type::unit());
    builder.finish("entry".into(), result, false);
    Ok((parameters, shared))
}

fn collect_leaves(shape: &ParameterShape, leaves: &mut Vec<Parameter<Type>>) {
    match shape {
        ParameterShape::Leaf(parameter) => leaves.push(parameter.clone()),
        ParameterShape::Group(_, parts) => parts.iter().for_each(|part| collect_leaves(part, leaves)),
    }
}

fn assemble(builder: &mut Builder, shape: &ParameterShape, next: &mut LocalId) -> Operand {
    match shape {
        ParameterShape::Leaf(_) => Operand::Local(std::mem::replace(next, *next + 1)),
        ParameterShape::Group(ty, parts) => {
            let fields = parts.iter().map(|part| assemble(builder, part, next)).collect();
            builder.compute(ty.clone(), Value::Record(0, fields))
        }
    }
}
