//! What NVRTC makes of checks, conversions and constants. `cargo xtask validate` runs these with each of its releases.

use isokern_codegen::{Dialect, Mode, Specialisation, emit};
use isokern_core::{Entry, Kernel, Scatter, Thread, device, entry, kernel};
use isokern_cuda::Nvrtc;
use isokern_gpu::Compiler;

/// A compiler for each architecture in `ISOKERN_TEST_TARGETS`.
fn compilers() -> Vec<Nvrtc> {
    let targets = std::env::var("ISOKERN_TEST_TARGETS").unwrap_or("sm_90".into());
    let architecture =
        |target: &str| target.trim_start_matches("sm_").parse().expect("a target is like sm_90");
    targets.split(',').map(|target| Nvrtc::new(architecture(target)).unwrap()).collect()
}

fn machine_code(compiler: &dyn Compiler, kernel: &Entry) -> Vec<u8> {
    let source = emit(&kernel.program().unwrap(), Dialect::CUDA, &Specialisation::preferred(kernel)).source;
    compiler.compile(&source).unwrap_or_else(|log| panic!("{}: {log}", compiler.identity()))
}

/// The assembler copies a function into a kernel, under both their names, only if an instruction calls it.
fn reports_failures(code: &[u8]) -> bool {
    let names = code.split(|&byte| byte == 0).map(String::from_utf8_lossy);
    names.into_iter().any(|name| name.starts_with("$kernel_") && name.contains("ik_report_failure"))
}

/// A kernel that stores a value into each element of its output, which needs no check. All have one name.
macro_rules! storing {
    (|$t:ident, $x:ident, $items:ident| $($body:tt)*) => {{
        struct Subject;
        #[kernel(crate = isokern_core)]
        impl Kernel for Subject {
            #[allow(unused_variables)]
            fn thread($t: Thread, $x: u32, $items: &[u32], outputs: &[Scatter<u32>]) {
                let value = { $($body)* };
                if let Some(output) = outputs.get($t.global_index()) {
                    output.set(value);
                }
            }
        }
        entry!(Subject)
    }};
}

#[device(crate = isokern_core)]
#[inline(never)]
fn outlined_item(items: &[u32], index: u32) -> u32 {
    items[index as usize]
}

#[device(crate = isokern_core)]
#[inline(never)]
fn give_up(value: u32) -> u32 {
    panic!("{value} is too much")
}

/// Kernels with one check each, so that the loss of any one shows.
fn checked_kernels() -> Vec<(&'static str, Entry)> {
    vec![
        ("a slice's index", storing!(|t, x, items| items[x as usize])),
        ("an array's index", storing!(|t, x, items| [3, x, 5][x as usize])),
        ("an index whose item is not used", storing!(|t, x, items| items[x as usize] * u32::from(x < x / 2))),
        ("an index in a helper", storing!(|t, x, items| outlined_item(items, x))),
        ("a range", storing!(|t, x, items| items[x as usize..].len() as u32)),
        ("a division", storing!(|t, x, items| 1000 / x)),
        ("an unwrap", storing!(|t, x, items| x.checked_sub(7).unwrap())),
        ("an assertion", storing!(|t, x, items| assert!(x != 7); x)),
        ("a panic", storing!(|t, x, items| if x == 7 { panic!("x is {x}") } else { x })),
        ("a panic in every thread", storing!(|t, x, items| give_up(x))),
        ("a helper that always panics", storing!(|t, x, items| if x > 7 { give_up(x) } else { x })),
        ("a barrier", storing!(|t, x, items| t.sync(); x)),
        ("an assertion in a loop", storing!(|t, x, items| for &item in items { assert!(item != x); } x)),
    ]
}

#[test]
#[ignore = "needs NVRTC; `cargo xtask validate` runs it"]
fn the_machine_code_keeps_each_kind_of_check() {
    let mut lost = Vec::new();
    for compiler in compilers() {
        let unchecked = machine_code(&compiler, &storing!(|t, x, items| x));
        assert!(!reports_failures(&unchecked), "{}: a report without a check", compiler.identity());
        for fast_maths in [false, true] {
            let compiler = compiler.in_mode(Mode { fast_maths, lines: false });
            for (check, kernel) in checked_kernels() {
                if !reports_failures(&machine_code(&*compiler, &kernel)) {
                    lost.push(format!("{check}, with {}", compiler.identity()));
                }
            }
        }
    }
    assert!(lost.is_empty(), "the machine code has lost these checks:\n{}", lost.join("\n"));
}

/// In each pair, the first has other values than the second, but a compiler that takes a conversion out of range to be
/// undefined makes the second of it.
#[test]
#[ignore = "needs NVRTC; `cargo xtask validate` runs it"]
fn a_conversion_out_of_range_is_not_undefined() {
    let pairs = [
        (storing!(|t, x, items| x as i16 as f32 as u32), storing!(|t, x, items| x as u16 as u32)),
        (storing!(|t, x, items| x as i16 as f32 as u64 as u32), storing!(|t, x, items| x as u16 as u32)),
        (storing!(|t, x, items| x as i16 as f64 as u32), storing!(|t, x, items| x as u16 as u32)),
        (storing!(|t, x, items| x as i8 as f32 as u16 as u32), storing!(|t, x, items| x as u8 as u32)),
    ];
    for compiler in compilers() {
        for (index, (converting, wrong)) in pairs.iter().enumerate() {
            let is_wrong = machine_code(&compiler, converting) == machine_code(&compiler, wrong);
            assert!(!is_wrong, "pair {index}, with {}", compiler.identity());
        }
    }
}

#[test]
#[ignore = "needs NVRTC; `cargo xtask validate` runs it"]
fn tables_of_floats_keep_their_bits() {
    const FINITE: [f32; 4] = [0.1, -0.0, f32::from_bits(0x123), f32::MIN];
    const OTHERS: [f64; 3] = [f64::NEG_INFINITY, f64::from_bits(0x7ff0_0000_dead_beef), 5e-324];
    let kernel = storing!(|t, x, items| {
        let wide = OTHERS[x as usize].to_bits() >> (x % 64);
        FINITE[x as usize].to_bits() ^ wide as u32
    });
    let tables = [FINITE.map(f32::to_le_bytes).concat(), OTHERS.map(f64::to_le_bytes).concat()];
    for compiler in compilers() {
        let code = machine_code(&compiler, &kernel);
        for table in &tables {
            assert!(code.windows(table.len()).any(|bytes| bytes == table), "{}", compiler.identity());
        }
    }
}

/// A compiler that takes no other thread to write an element reads it only once.
#[test]
#[ignore = "needs NVRTC; `cargo xtask validate` runs it"]
fn a_scatter_may_change_between_two_reads() {
    macro_rules! subtracting {
        (|$first:ident, $element:ident| $($second:tt)*) => {{
            struct Subject;
            #[kernel(crate = isokern_core)]
            impl Kernel for Subject {
                fn thread(t: Thread, elements: &[Scatter<u32>]) {
                    let $element = &elements[t.thread_index()];
                    let $first = $element.get();
                    $element.set($first - $($second)*);
                }
            }
            entry!(Subject)
        }};
    }
    let twice = subtracting!(|first, element| element.get());
    let once = subtracting!(|first, element| first);
    for compiler in compilers() {
        let is_merged = machine_code(&compiler, &twice) == machine_code(&compiler, &once);
        assert!(!is_merged, "{}", compiler.identity());
    }
}
