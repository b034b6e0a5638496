//! What hiprtc makes of arithmetic and of a failure.

use std::process::Command;

use isokern::Entry;
use isokern::prelude::*;
use isokern_codegen::{Dialect, Specialisation, emit, symbol};
use isokern_hip::Hiprtc;

const TARGETS: [&str; 4] = ["gfx906", "gfx90a", "gfx942", "gfx1100"];
/// Where a kernel's descriptor has the register `COMPUTE_PGM_RSRC1`.
const RSRC1_OFFSET: usize = 48;

/// A kernel's instructions without their operands, and its descriptor.
struct Listing {
    instructions: Vec<String>,
    descriptor: String,
}

impl Listing {
    fn of(kernel: &Entry, target: &str, options: &[&str]) -> Self {
        let program = kernel.program().unwrap();
        let source = emit(&program, Dialect::HIP, &Specialisation::preferred(kernel)).source;
        let (code, _) = Hiprtc::new(target).unwrap().compile_with(&source, options).unwrap();
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, code).unwrap();
        let disassemble = |suffix: &str| {
            let tool = std::env::var_os("ISOKERN_TEST_DISASSEMBLER").unwrap_or("llvm-objdump".into());
            let symbol = format!("--disassemble-symbols={}{suffix}", symbol(&program));
            let output = Command::new(tool).args(["-D", &symbol]).arg(file.path()).output().unwrap();
            assert!(output.status.success(), "{output:?}");
            String::from_utf8(output.stdout).unwrap()
        };
        let mnemonic = |line: &str| Some(line.strip_prefix('\t')?.split_whitespace().next()?.to_string());
        Self {
            instructions: disassemble("").lines().filter_map(mnemonic).collect(),
            descriptor: disassemble(".kd"),
        }
    }

    /// The operations on one type of float, in order: `v_mul_f32_e32` is `mul`. All forms of a fused
    /// multiply-add are `fma`, and all comparisons `cmp`.
    fn on(&self, float: &str) -> Vec<&str> {
        let suffix = format!("_{float}");
        let operations =
            self.instructions.iter().filter_map(|name| name.strip_prefix("v_")?.split_once(&suffix));
        let family = |operation| match operation {
            "fmac" | "fmaak" | "fmamk" | "pk_fma" => "fma",
            _ if operation.starts_with("cmp") => "cmp",
            _ => operation,
        };
        operations.map(|(operation, _)| family(operation.trim_start_matches("dual_"))).collect()
    }

    /// How often each of these operations occurs.
    fn count<const N: usize>(&self, float: &str, operations: [&str; N]) -> [usize; N] {
        operations.map(|wanted| self.on(float).into_iter().filter(|&operation| operation == wanted).count())
    }
}

/// A kernel that stores this function of three floats.
macro_rules! kernel_of {
    ($float:ty, |$a:tt, $b:tt, $c:tt| $($body:tt)*) => {{
        struct Subject;
        #[kernel]
        impl Kernel for Subject {
            fn thread(t: Thread, inputs: &[[$float; 3]], outputs: &[Scatter<$float>]) {
                let [$a, $b, $c] = inputs[t.thread_index()];
                outputs[t.thread_index()].set($($body)*);
            }
        }
        entry!(Subject)
    }};
}

#[test]
#[ignore = "needs ROCm"]
fn only_mul_add_is_fused() {
    let kernels = [
        ("f32", kernel_of!(f32, |a, b, c| a * b + c), kernel_of!(f32, |a, b, c| a.mul_add(b, c))),
        ("f64", kernel_of!(f64, |a, b, c| a * b + c), kernel_of!(f64, |a, b, c| a.mul_add(b, c))),
    ];
    for target in TARGETS {
        for (float, apart, fused) in &kernels {
            assert_eq!(Listing::of(apart, target, &[]).on(float), ["mul", "add"], "{target} {float}");
            assert_eq!(Listing::of(fused, target, &[]).on(float), ["fma"], "{target} {float}");
            // What hiprtc would do by default.
            assert_eq!(
                Listing::of(apart, target, &["-ffp-contract=fast"]).on(float),
                ["fma"],
                "{target} {float}"
            );
        }
    }
}

#[test]
#[ignore = "needs ROCm"]
fn division_is_the_correctly_rounded_sequence() {
    // Scale both operands, refine a reciprocal, round once, and mend the special cases.
    let steps = ["div_scale", "rcp", "fma", "div_fmas", "div_fixup"];
    let (single, double) = (kernel_of!(f32, |a, b, _| a / b), kernel_of!(f64, |a, b, _| a / b));
    for target in TARGETS {
        assert_eq!(Listing::of(&single, target, &[]).count("f32", steps), [2, 1, 5, 1, 1], "{target}");
        assert_eq!(Listing::of(&double, target, &[]).count("f64", steps), [2, 1, 5, 1, 1], "{target}");
        let loose = Listing::of(&single, target, &["-fno-hip-fp32-correctly-rounded-divide-sqrt"]);
        assert_eq!(loose.count("f32", steps), [0, 1, 0, 0, 0], "{target}");
    }
}

#[test]
#[ignore = "needs ROCm"]
fn square_root_is_the_correctly_rounded_sequence() {
    let (single, double) = (kernel_of!(f32, |a, _, _| a.sqrt()), kernel_of!(f64, |a, _, _| a.sqrt()));
    for target in TARGETS {
        // The hardware's root is within one ulp, and the exact residuals of its two neighbours choose.
        assert_eq!(Listing::of(&single, target, &[]).count("f32", ["sqrt", "fma"]), [1, 2], "{target}");
        // A reciprocal root is refined, and then corrected twice by its exact residual.
        assert_eq!(
            Listing::of(&double, target, &[]).count("f64", ["sqrt", "rsq", "fma"]),
            [0, 1, 7],
            "{target}"
        );
    }
}

#[test]
#[ignore = "needs ROCm"]
fn the_hardware_is_set_to_round_to_nearest_and_keep_subnormals() {
    for target in TARGETS {
        let descriptor = Listing::of(&kernel_of!(f32, |a, b, _| a * b), target, &[]).descriptor;
        // The disassembler gives up on the descriptors that hiprtc writes for gfx11, and lists their bytes.
        let byte = |line: &str| {
            u32::from_str_radix(line.trim().strip_prefix(".byte")?.trim().strip_prefix("0x")?, 16).ok()
        };
        let bytes: Vec<_> = descriptor.lines().filter_map(byte).collect();
        if let Some([_, low, high]) = bytes.get(RSRC1_OFFSET..RSRC1_OFFSET + 3) {
            // Bits 12 to 15 of that register are the two rounding modes, and 16 to 19 the two for subnormals.
            assert_eq!((low >> 4, high & 0xf), (0, 0xf), "{target}: {descriptor}");
            continue;
        }
        for mode in ["round_mode_32 0", "round_mode_16_64 0", "denorm_mode_32 3", "denorm_mode_16_64 3"] {
            assert!(descriptor.contains(&format!(".amdhsa_float_{mode}")), "{target}: {descriptor}");
        }
    }
}

#[test]
#[ignore = "needs ROCm"]
fn a_failed_wave_reports_and_ends_at_once_and_never_traps() {
    struct Checked;
    #[kernel]
    impl Kernel for Checked {
        fn thread(t: Thread, culprit: usize, count: &[Atomic<u32>]) {
            assert!(t.thread_index() != culprit);
            t.sync();
            count[t.thread_index()].add(1);
        }
    }

    for target in TARGETS {
        let Listing { instructions, .. } = Listing::of(&entry!(Checked), target, &[]);
        let of_interest = |name: &&String| ["s_swappc_b64", "s_endpgm", "s_trap"].contains(&name.as_str());
        let events: Vec<_> = instructions.iter().filter(of_interest).map(String::as_str).collect();
        // The assertion, the barrier and the index each call the report and end the wave there. Were they
        // merged with the kernel's own end, the other lanes would run first.
        let failures = events.windows(2).filter(|pair| pair == &["s_swappc_b64", "s_endpgm"]).count();
        let calls = events.iter().filter(|&&name| name == "s_swappc_b64").count();
        assert!(
            (failures, calls) == (3, 3) && events.len() > 6 && !events.contains(&"s_trap"),
            "{target}: {events:?}"
        );
    }
}
