//! Printing gives Rust's own text, in one order.

use std::fmt::{Debug, Write};

use isokern::prelude::*;
use isokern::{Error, Options, Result};

use super::{stream, upload, zeros};

/// Defines a kernel with these prints, and a function that makes their text in plain Rust.
macro_rules! prints {
    ($kernel:ident, $expected:ident, |$($name:ident: $ty:ty),*| $(($($print:tt)*))*) => {
        struct $kernel;

        #[kernel]
        impl Kernel for $kernel {
            fn thread(_: Thread, $($name: $ty),*) {
                $(println!($($print)*);)*
            }
        }

        fn $expected($($name: $ty),*) -> String {
            [$(format!($($print)*) + "\n"),*].concat()
        }
    };
}

prints!(Formats, formatted, |x: f32, y: f64, small: i8, big: u64, width: usize| (
    "{x} {x:?} {x:e} {x:+.2} {x:>12.3E} {y} {y:?} {:08.1}",
    -y
)(
    "{small} {small:#x} {small:#010b} {big:X} {big:o} {0:e} {0:<5}|{1}",
    small as i64,
    big > 9
)(
    "{x:width$.1$} {y:.*} {small:0width$} {0:}>w$} {name:é^9}",
    3,
    2,
    w = 4,
    name = "text"
)(
    "{:?} {:#x?} {:5.1?} {:?}",
    [x, -x],
    (small, [big; 2], true),
    (&y,),
    ((), [0u8; 0])
)(
    "{{}} %d %s \"quoted\" \\ */ \n#error \0 {}",
    "{braces}"
));

fn one_thread() -> Grid {
    Grid::blocks(1).with_block(1)
}

#[test]
fn each_format_gives_rusts_text() -> Result<()> {
    let cases = [
        (1.0, 0.1, -128, u64::MAX, 9),
        (-0.0, 1e300, 7, 0, 0),
        (-f32::NAN, -f64::INFINITY, -1, 10, 1),
        (1e-45, 5e-324, 0, 1, 30),
    ];
    for (x, y, small, big, width) in cases {
        let text = stream().submit_capturing(&prepare!(Formats, one_thread(), (x, y, small, big, width)))?;
        assert_eq!(text, formatted(x, y, small, big, width));
    }
    Ok(())
}

#[device]
fn show<T: Debug>(value: T) {
    print!("{value:?} ");
}

struct Ordered;
const THREADS: u32 = 0;
const PHASES: u32 = 1;

#[kernel]
impl Kernel<THREADS> for Ordered {
    fn thread(t: Thread) {
        show(t.global_index());
        t.sync();
        eprint!("of {}", t.block_reduce(1, |a, b| a + b));
        println!();
    }
}

#[kernel]
impl Kernel<PHASES> for Ordered {
    fn block(b: Block) {
        for phase in 0..4 {
            b.each_thread(|t| {
                if phase != 1 {
                    show((t.global_index(), phase));
                }
            });
        }
    }
}

#[test]
fn prints_are_in_the_order_of_blocks_phases_and_threads() -> Result<()> {
    let (grid, mut by_thread, mut by_phase) = (Grid::blocks(5).with_block(70), String::new(), String::new());
    (0..350).for_each(|thread| writeln!(by_thread, "{thread} of 70").unwrap());
    for (block, phase) in (0..5).flat_map(|block| [0, 2, 3].map(|phase| (block, phase))) {
        (0..70).for_each(|thread| write!(by_phase, "({}, {phase}) ", 70 * block + thread).unwrap());
    }
    let deferring =
        Device::open_with(&Options::new().graphs(true).timeout(std::time::Duration::from_secs(600)))?;
    for stream in [stream(), deferring.stream()?] {
        assert_eq!(stream.submit_capturing(&prepare!(Ordered[THREADS], grid, ()))?, by_thread);
        assert_eq!(stream.submit_capturing(&prepare!(Ordered[PHASES], grid, ()))?, by_phase);
    }
    Ok(())
}

struct List;

#[kernel]
impl Kernel for List {
    fn thread(t: Thread, count: usize, values: &[u8]) {
        for i in t.stride(count) {
            println!("{}", values[i]);
        }
    }
}

#[test]
fn a_full_buffer_is_reported() -> Result<()> {
    let print = |count| stream().submit_capturing(&prepare!(List, Grid::auto(), (count, &zeros(count))));
    let (full, warning) = (
        "0\n".repeat(65_536),
        "warning: kernel List printed 65539 times in one launch; only 65536 are shown\n",
    );
    assert_eq!(print(0)?, "");
    assert!(print(65_536)? == full);
    assert_eq!(print(65_539)?.strip_prefix(&full), Some(warning));
    Ok(())
}

#[test]
fn a_thread_that_fails_has_printed() -> Result<()> {
    let (stream, values) = (stream(), upload([4, 5]));
    let launch = prepare!(List, one_thread(), (3, &values));
    assert_eq!(stream.submit_capturing(&launch)?, "4\n5\n");
    assert_eq!(stream.submit_capturing(&launch)?, "", "it is skipped after the failure");
    assert!(matches!(stream.wait(), Err(Error::Kernel(_))));
    Ok(())
}

struct Refused;

#[kernel]
impl Kernel<0> for Refused {
    type Shared = Cell<u32>;

    fn thread(t: Thread<Self::Shared>) {
        show(t.shared());
    }
}

#[kernel]
impl Kernel<1> for Refused {
    fn thread(_: Thread) {
        println!("{:?}", [0; 65]);
    }
}

#[kernel]
impl Kernel<2> for Refused {
    fn block(b: Block) {
        println!("{}", b.block_index());
    }
}

#[test]
fn what_would_differ_between_backends_is_refused() {
    let cases = [
        (prepare!(Refused[0], one_thread(), ()), "kernels print only numbers"),
        (prepare!(Refused[1], one_thread(), ()), "at most 64 numbers"),
        (prepare!(Refused[2], one_thread(), ()), "between phases cannot print"),
    ];
    for (launch, why) in cases {
        let refusal = stream().submit(&launch).unwrap_err().to_string();
        assert!(refusal.contains(why) && refusal.contains(file!()), "{refusal}");
    }
}

#[test]
fn no_text_reaches_the_generated_source() -> Result<()> {
    let source = isokern::source(&entry!(Formats), isokern::Language::Cuda)?;
    assert!(source.contains("ik_print") && !source.contains("quoted") && !source.contains("braces"));
    assert!(!isokern::source(&entry!(super::Double), isokern::Language::Cuda)?.contains("ik_print"));
    Ok(())
}
