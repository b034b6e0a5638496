//! The processor's rounding and its handling of subnormals.

/// Makes this thread round to nearest and keep subnormals.
///
/// A thread inherits the mode of the one that starts it, which PyTorch or a library built with `-ffast-math` may have changed.
pub fn reset() {
    #[cfg(target_arch = "x86_64")]
    {
        const ALL_EXCEPTIONS_MASKED: u32 = 0x1f80;
        // SAFETY: this is the mode that Rust assumes, and the instruction only reads the word.
        unsafe {
            std::arch::asm!("ldmxcsr [{}]", in(reg) &ALL_EXCEPTIONS_MASKED, options(nostack, readonly))
        };
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: this is the mode that Rust assumes.
    unsafe {
        std::arch::asm!("msr fpcr, xzr", options(nostack, nomem));
    }
}
