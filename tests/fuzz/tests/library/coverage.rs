//! No method comes into the library without a case.

use crate::{floats, integers, iterators, options, others, ranges, slices};

/// The cases for each file of the library. Suites that differ only in a number's width count once.
const SUITES: &[(&str, &[&[&str]])] = &[
    ("ascii", &[integers::ascii::CASES]),
    ("attempt", &[iterators::attempts::CASES]),
    ("bits", &[integers::u8::bits::CASES]),
    ("convert", &[others::conversions::CASES]),
    ("float", &[floats::single::exact::CASES, floats::single::close::CASES]),
    ("functions", &[others::functions::CASES]),
    ("iterator", &[iterators::adaptors::CASES, iterators::consumers::CASES]),
    ("iterator_order", &[iterators::sequences::CASES]),
    ("option", &[options::option::CASES, options::result::CASES]),
    ("order", &[others::order::CASES]),
    ("overflow", &[integers::u8::overflow::CASES]),
    ("plain", &[integers::u8::arithmetic::CASES]),
    ("range", &[ranges::exclusive::CASES, ranges::inclusive::CASES]),
    ("signed", &[integers::i8::signed::CASES]),
    ("slice", &[slices::reading::CASES, slices::writing::CASES]),
    ("slice_parts", &[slices::reading::CASES, slices::writing::CASES, slices::parts::CASES]),
    ("sources", &[iterators::sources::CASES]),
    ("unsigned", &[integers::u8::unsigned::CASES]),
    ("wrapping", &[others::wrapping::CASES]),
];

#[test]
fn every_method_of_the_library_has_a_case() {
    let methods = include!(concat!(env!("OUT_DIR"), "/methods.rs"));
    assert!(
        methods.contains(&("float", "atanh")) && methods.contains(&("slice_parts", "windows")),
        "{methods:?}"
    );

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
