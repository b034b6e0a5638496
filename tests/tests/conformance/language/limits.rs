//! What only lowering can refuse is an error at the first launch, with its place.

use isokern::Error;
use isokern::prelude::*;

/// A test that a kernel which stores the expression is refused with these words.
macro_rules! refused {
    ($name:ident, $words:literal, |$n:ident| $value:expr) => {
        #[test]
        fn $name() {
            struct Store;

            #[kernel]
            impl Kernel for Store {
                fn thread(t: Thread, outputs: Out<usize>) {
                    for ($n, output) in t.own(outputs) {
                        *output = $value;
                    }
                }
            }

            let stream = crate::device().stream().unwrap();
            let mut outputs = stream.device().zeros(2).unwrap();
            let launched = launch!(stream, Store, Grid::auto(), (&mut outputs)).and_then(|_| stream.wait());
            let Err(error @ Error::Compile { .. }) = launched else { panic!("it gave {launched:?}") };
            let message = error.to_string();
            assert!(message.contains($words) && message.contains("limits.rs:"), "{message}");
            assert_eq!(entry!(Store).prepare().unwrap_err().to_string(), message);
        }
    };
}

#[device]
fn even(n: usize) -> bool {
    n == 0 || odd(n - 1)
}

#[device]
fn odd(n: usize) -> bool {
    n != 0 && even(n - 1)
}

refused!(mutual_recursion, "is recursive", |n| even(n) as usize);

#[device]
struct Inner {
    value: usize,
}

#[device]
struct Outer(Inner);

impl std::ops::Deref for Outer {
    type Target = Inner;

    fn deref(&self) -> &Inner {
        &self.0
    }
}

refused!(a_field_behind_deref, "do not follow `Deref`", |n| Outer(Inner { value: n }).value);

#[device]
fn open(inner: &Inner) -> usize {
    inner.value
}

refused!(an_argument_behind_deref, "do not follow `Deref`", |n| {
    let outer = Outer(Inner { value: n });
    open(&outer)
});

#[device]
impl std::ops::Mul<usize> for Inner {
    type Output = usize;

    fn mul(self, factor: usize) -> usize {
        self.value * factor
    }
}

#[device]
fn triple<T: std::ops::Mul<usize, Output = usize>>(value: T) -> usize {
    value * 3
}

refused!(a_generic_operator_with_another_right_side, "operator", |n| triple(Inner { value: n }));

#[device]
#[derive(PartialEq)]
struct Count<T>(T);

#[device]
impl PartialEq<Count<u64>> for Count<usize> {
    fn eq(&self, _: &Count<u64>) -> bool {
        true
    }
}

#[device]
fn equal<A: PartialEq<B>, B>(a: A, b: B) -> bool {
    a == b
}

refused!(a_generic_comparison_of_two_types, "two different types", |n| equal(Count(n), Count(1_u64))
    as usize);

#[device]
struct Link<'a>(usize, Option<&'a Link<'a>>);

refused!(a_type_that_refers_to_itself, "refers to itself", |n| Link(n, None).1.map_or(n, |next| next.0));
