//! Each misuse is a compile error on the construct, which says what to write.
//!
//! `TRYBUILD=overwrite cargo test -p isokern-misuse` rewrites the expected messages.

#[test]
fn misuses_give_their_messages() {
    trybuild::TestCases::new().compile_fail("tests/cases/*.rs");
}
