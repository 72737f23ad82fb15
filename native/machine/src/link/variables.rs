//! Gives room and initial values to the variables that live outside frames.

use super::{Names, Symbol, function_address};
use crate::error::{Checked, Refusal, invalid};
use crate::module::Linked;
use crate::program::{SharedVariable, window};
use crate::texture::Texture;
use crate::{AllocationKind, Global, LoadErrorKind, Memory, MemoryError};
use cuda4j_ptx::{Initial, Linkage, Space, Type, Variable};

const MAX_SHARED_VARIABLES: usize = (1 << (32 - SharedVariable::SHIFT)) - 1;
const MAX_SHARED_VARIABLE_BYTES: u64 = 1 << SharedVariable::SHIFT;

pub fn is_dynamic(variable: &Variable) -> bool {
    variable.space == Space::Shared && variable.linkage == Linkage::Extern && variable.size() == 0
}

/// The shared variables that every module has, at the numbers that [`SharedVariable`] gives them.
pub fn standard_shared() -> Vec<SharedVariable> {
    let variable = |(name, size): (&str, u32)| SharedVariable { name: name.into(), size, alignment: 1 };
    [("null", 0), ("dynamic", 0), ("reserved for the system", 1024)].map(variable).into()
}

fn out_of_memory(error: MemoryError) -> Refusal {
    Refusal::new(LoadErrorKind::OutOfMemory, error.to_string())
}

pub fn place(module: &mut Linked, variable: &Variable) -> Checked<Symbol> {
    let (name, size) = (variable.name.clone(), variable.size());
    if variable.element.is_opaque() {
        let (references, is_surface) = match variable.element {
            Type::TexRef => (&mut module.textures, false),
            Type::SurfRef => (&mut module.surfaces, true),
            _ => return Ok(Symbol::Sampler),
        };
        let handle = module.memory.textures.insert(Texture { device: module.device, is_surface, ..Texture::default() });
        references.push((name, handle));
        return Ok(Symbol::Reference(handle));
    }
    let kind = match variable.space {
        Space::Global => AllocationKind::Global(name.clone()),
        Space::Const => AllocationKind::Constant(name.clone()),
        Space::Shared if is_dynamic(variable) => return Ok(Symbol::Shared(SharedVariable::DYNAMIC)),
        Space::Shared if size > MAX_SHARED_VARIABLE_BYTES => {
            return invalid(format!("'{name}' needs {size} bytes, too much shared memory for any device"));
        }
        Space::Shared if module.shared.len() == MAX_SHARED_VARIABLES => {
            let most = MAX_SHARED_VARIABLES - standard_shared().len();
            return invalid(format!("the module has more than {most} shared variables"));
        }
        Space::Shared => {
            module.shared.push(SharedVariable { name, size: size as u32, alignment: variable.alignment });
            return Ok(Symbol::Shared(module.shared.len() - 1));
        }
        _ => return invalid(format!("'{name}' must be declared inside a function")),
    };
    let in_twin = module.twin.as_ref().and_then(|twin| twin.globals.get(module.globals.len()));
    let address = if let Some(shared) = in_twin.filter(|global| global.managed) {
        Ok(shared.address)
    } else if variable.managed {
        module.memory.allocate_host_as(kind, size)
    } else {
        module.memory.allocate_as(kind, module.device, size, u64::MAX)
    };
    let address = address.map_err(out_of_memory)?;
    module.globals.push(Global { name, address, size, managed: variable.managed });
    Ok(Symbol::Global(address))
}

/// Writes a variable's initial value, and notes in `pointed_to` the functions whose addresses it holds.
pub fn initialize(
    memory: &Memory,
    names: &Names,
    unit: usize,
    variable: &Variable,
    pointed_to: &mut Vec<usize>,
) -> Checked {
    let Some(Symbol::Global(start)) = names.of_variable(variable) else { return Ok(()) };
    for part in &variable.initializer {
        let written = match part {
            Initial::Bytes { offset, bytes } => memory.write(start + offset, bytes),
            Initial::Address { offset, symbol, addend, shift } => {
                let address = match names.find(unit, symbol)? {
                    Symbol::Global(address) => address,
                    Symbol::Shared(number) => window::SHARED + ((number as u64) << SharedVariable::SHIFT),
                    Symbol::Function(function) => {
                        pointed_to.push(function);
                        function_address(function)
                    }
                    Symbol::Builtin(_) | Symbol::Reference(_) | Symbol::Sampler => {
                        return invalid(format!("'{symbol}' has no address"));
                    }
                };
                let bytes = u128::from(address.wrapping_add_signed(*addend) >> shift).to_le_bytes();
                memory.write(start + offset, &bytes[..variable.element.bytes() as usize])
            }
        };
        written.or_else(|error| invalid(error.to_string()))?;
    }
    Ok(())
}
