//! The instructions that kernels use on x86-64, which stop short of AVX2.
//!
//! LLVM 22, which Rust 1.95 has, compiles correct code wrongly in two ways beyond that:
//!
//! - Its SLP vectoriser joins `a >> 3` and `b & 1023` into a shift and a mask of one vector, with `[3, 1023]` for both,
//!   and a blend. The back end takes the lane that is shifted by 1023 for zero, and turns the blend into an OR. But the
//!   `vpsrav` instructions of AVX2 and AVX-512 fill that lane with its sign.
//! - With AVX-512, it deletes an instruction that makes a mask of signs while the mask is still in use.
//!
//! No rule about a kernel's source excludes the first, as the optimiser finds shifts and masks in casts, remainders and
//! unsigned arithmetic too. Nor does `-slp-copyable-elements=false`. Without AVX2, those instructions do not exist.

/// Stops the build of a crate whose flags let every function use AVX2.
#[doc(hidden)]
#[macro_export]
macro_rules! __refuse_avx2 {
    () => {
        #[cfg(target_feature = "avx2")]
        ::core::compile_error!(
            "isokern cannot be built for AVX2 or AVX-512, which a flag such as `-C target-cpu=native` has switched on: \
             the compiler's vectoriser then gives wrong integers in some kernels. \
             Add `-C target-feature=-avx2` after the other flags, in RUSTFLAGS or .cargo/config.toml. \
             Kernels then still use AVX and FMA"
        );
    };
}

__refuse_avx2!();

/// Whether kernels run as code for AVX and FMA, which `ISOKERN_NO_AVX` forbids.
pub fn has_avx() -> bool {
    #[cfg(target_arch = "x86_64")]
    {
        use std::is_x86_feature_detected as has;
        static HAS: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
            let is_allowed = std::env::var_os("ISOKERN_NO_AVX").is_none_or(|value| value.is_empty());
            let has_bit_operations = has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt");
            is_allowed && has!("avx") && has!("fma") && has_bit_operations
        });
        *HAS
    }
    #[cfg(not(target_arch = "x86_64"))]
    false
}
