//! Arrays, whose layout only the device knows, and the textures and surfaces through which kernels reach them.

mod array;
mod backing;
mod copy;
mod graphics;
mod object;
mod reference;

pub use array::{Array, Part};
pub use backing::Tiles;
pub use copy::End;
pub use graphics::{GraphicsMapping, GraphicsResource};
pub use object::{Source, Surface, Texture};
