//! glam's vectors, matrices and quaternions.
//!
//! Where glam uses vector instructions, it adds in pairs. The bodies here follow that.

pub mod matrix;
pub mod quaternion;
pub mod vector;

/// Whether glam uses vector instructions for a type of four floats.
const fn is_packed<T>() -> bool {
    align_of::<T>() == 16 && size_of::<T>() == 16
}
