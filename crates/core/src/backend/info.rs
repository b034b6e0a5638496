//! What a device is, and what it can do.

/// What a device is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The backend's name, such as `cuda`.
    pub backend: &'static str,
    /// The device's number within its backend.
    pub index: usize,
    /// The hardware's name.
    pub name: String,
    /// The instruction set that its kernels are compiled for, such as `sm_90`, `gfx90a` or `x86_64`.
    pub architecture: String,
    /// Whether it is a GPU.
    pub is_gpu: bool,
    /// The threads of its own warps, which a kernel gets if it [allows any](crate::BlockSize::any_warp_size).
    pub warp_size: usize,
    /// A GPU's multiprocessors, or the CPU's worker threads.
    pub processors: usize,
    /// Its own memory; 0 where it uses the host's.
    pub memory_bytes: usize,
    /// What it can do.
    pub abilities: Abilities,
}

/// What a device can do, for code that must not know backends by name. By default it can do none of this.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Abilities {
    /// Whether it is the host's own processor, which runs kernels natively on ordinary memory.
    pub is_host: bool,
    /// Whether an access outside all memory changes nothing, and is an [`Error::Spoiled`](crate::Error::Spoiled) in place
    /// of a crash. No kernel that isokern has checked makes one.
    pub survives_illegal_access: bool,
}
