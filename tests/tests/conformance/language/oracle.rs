//! Runs a function in a kernel, and compares it with plain Rust.

use std::fmt::Debug;

/// A test that compiles its items twice, marked `#[device]` and unmarked, and compares the first
/// function of each over the given inputs.
macro_rules! same_as_rust {
    (
        #[over($inputs:expr)]
        $(#[$attribute:meta])*
        fn $name:ident($argument:tt: $input:ty) -> $output:ty { $($body:tt)* }
        $($helper:item)*
    ) => {
        #[test]
        fn $name() {
            let oracle = {
                $(#[$attribute])*
                fn plain($argument: $input) -> $output { $($body)* }
                $($helper)*
                plain
            };
            {
                $(#[isokern::prelude::device] $helper)*
                assert_kernel!($inputs, oracle, $(#[$attribute])* fn($argument: $input) -> $output { $($body)* });
            }
        }
    };
}

/// Asserts that a function gives what `oracle` gives for each input, in a kernel and called from the host.
macro_rules! assert_kernel {
    (
        $inputs:expr,
        $oracle:expr,
        $(#[$attribute:meta])* fn($argument:tt: $input:ty) -> $output:ty { $($body:tt)* }
    ) => {{
        use isokern::prelude::*;

        #[device]
        $(#[$attribute])*
        fn subject($argument: $input) -> $output { $($body)* }

        struct Map;

        #[kernel]
        impl Kernel for Map {
            fn thread(t: Thread, inputs: &[$input], outputs: Out<$output>) {
                for (i, output) in t.own(outputs) {
                    *output = subject(inputs[i]);
                }
            }
        }

        let inputs: Vec<$input> = $inputs.into_iter().collect();
        let (device, oracle) = ($crate::device(), $oracle);
        let (stream, on_device) = (device.stream().unwrap(), device.upload(&inputs).unwrap());
        let mut outputs = device.zeros::<$output>(inputs.len()).unwrap();
        launch!(stream, Map, Grid::auto(), (&on_device, &mut outputs)).unwrap();
        let outputs = stream.download(&outputs).unwrap_or_else(|error| panic!("{error}"));
        assert!(!inputs.is_empty() && outputs.len() == inputs.len());
        for (&input, output) in inputs.iter().zip(outputs) {
            let expected: $output = oracle(input);
            $crate::language::oracle::assert_same("kernel", &input, &output, &expected);
            $crate::language::oracle::assert_same("host call", &input, &subject(input), &expected);
        }
    }};
}

/// Compares the printed forms, which tell all floats apart, signed zeros too, but not one NaN from another.
#[track_caller]
pub fn assert_same<T: Debug>(caller: &str, input: &dyn Debug, actual: &T, expected: &T) {
    let (actual, expected) = (format!("{actual:?}"), format!("{expected:?}"));
    if actual != expected {
        let position = actual.split(',').zip(expected.split(',')).take_while(|(a, b)| a == b).count();
        panic!("for {input:?}, value {position} differs\n{caller:>9}: {actual}\n expected: {expected}");
    }
}

/// Every ordered pair of the values.
pub fn pairs<T: Copy>(values: impl IntoIterator<Item = T>) -> Vec<(T, T)> {
    let values: Vec<T> = values.into_iter().collect();
    values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))).collect()
}

/// Two hundred arrays of small numbers, with many ties.
pub fn arrays<const N: usize>() -> Vec<[i32; N]> {
    let mut state = 1_u32;
    let mut next = |_| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 16) as i32 % 13 - 4
    };
    (0..200).map(|_| std::array::from_fn(&mut next)).collect()
}
