//! No method comes into the library without a case.

use crate::{floats, integers, iterators, options, others, ranges, slices};

/// The cases for each file of the library. Suites that differ only in a number's width count once.
const SUITES: &[(&str, &[&[&str]])] = &[
    ("convert", &[others::conversions::CASES]),
    ("float", &[floats::single::exact::CASES, floats::single::close::CASES]),
    ("functions", &[others::functions::CASES]),
    ("integer", &[integers::u8::all::CASES, integers::u8::unsigned::CASES, integers::i8::signed::CASES]),
    ("iterator", &[iterators::adaptors::CASES, iterators::consumers::CASES]),
    ("option", &[options::option::CASES, options::result::CASES]),
    ("order", &[others::order::CASES]),
    ("range", &[ranges::exclusive::CASES, ranges::inclusive::CASES]),
    ("slice", &[slices::reading::CASES, slices::writing::CASES]),
];

#[test]
fn every_method_of_the_library_has_a_case() {
    let methods = include!(concat!(env!("OUT_DIR"), "/methods.rs"));
    assert!(methods.contains(&("float", "atanh")) && methods.contains(&("slice", "windows")), "{methods:?}");

    let mut cases = Vec::new();
    for &(file, suites) in SUITES {
        cases.extend(suites.concat().into_iter().map(|case| (file, case)));
    }
    let mut untested = Vec::new();
    for method in methods {
        match cases.iter().position(|case| *case == method) {
            Some(at) => _ = cases.swap_remove(at),
            None => untested.push(method),
        }
    }
    assert!(untested.is_empty(), "add a case to tests/fuzz/tests/library for each of {untested:?}");
}
