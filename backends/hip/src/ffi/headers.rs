//! Has a C++ compiler compare the declarations with ROCm's headers.

use std::io::Write;
use std::mem::offset_of;
use std::process::{Command, Stdio};

use super::*;

/// The folder that holds `hip/` and `amd_comgr/`.
const INCLUDE_VARIABLE: &str = "ISOKERN_TEST_ROCM_INCLUDE";

/// A Rust type in C. ROCm's own types have the same name in both.
fn in_c(rust: &str) -> String {
    match rust.split_once(' ') {
        Some(("*mut", target)) => format!("{}*", in_c(target)),
        Some(("*const", target)) => format!("{} const*", in_c(target)),
        _ => match rust {
            "usize" => "size_t",
            "f32" => "float",
            "c_uint" => "unsigned",
            "c_ulonglong" => "unsigned long long",
            _ => rust.trim_start_matches("c_"),
        }
        .into(),
    }
}

/// Casting picks the overload with exactly this signature, and fails if there is none.
fn signature((name, result, parameters): &(&str, &str, &[&str])) -> String {
    let parameters: Vec<_> = parameters.iter().map(|parameter| in_c(parameter)).collect();
    format!("sizeof(static_cast<{} (*)({})>(&{name}))", in_c(result), parameters.join(", "))
}

fn alias((name, size, rust): &(&str, usize, &str)) -> String {
    let kind = if rust.starts_with('*') { "pointer" } else { "enum" };
    format!("std::is_{kind}_v<{name}> && sizeof({name}) == {size}")
}

fn layout() -> Vec<String> {
    type Properties = hipDeviceProp_tR0600;
    const NAME: &str = "hipDeviceProp_tR0600";
    macro_rules! fields {
        ($($field:ident: $rust:ty = $c:literal),*) => {[$({
            let _: fn(Properties) -> $rust = |properties| properties.$field;
            let (field, offset) = (stringify!($field), offset_of!(Properties, $field));
            format!("offsetof({NAME}, {field}) == {offset} && std::is_same_v<decltype({NAME}::{field}), {}>", $c)
        }),*]};
    }
    let fields = fields!(
        name: [u8; 256] = "char[256]",
        totalGlobalMem: usize = "size_t",
        warpSize: c_int = "int",
        multiProcessorCount: c_int = "int",
        gcnArchName: [u8; 256] = "char[256]"
    );
    let (size, align) = (size_of::<Properties>(), align_of::<Properties>());
    fields.into_iter().chain([format!("sizeof({NAME}) == {size} && alignof({NAME}) == {align}")]).collect()
}

/// The compiler's complaint if any of these expressions is false or does not compile.
fn verify(claims: impl IntoIterator<Item = String>) -> Result<(), String> {
    let headers =
        ["cstddef", "type_traits", "hip/hip_runtime_api.h", "hip/hiprtc.h", "amd_comgr/amd_comgr.h"];
    let mut source = headers.map(|header| format!("#include <{header}>\n")).concat();
    source.extend(claims.into_iter().map(|claim| format!("static_assert({claim}, \"{claim}\");\n")));
    let include = std::env::var_os(INCLUDE_VARIABLE).unwrap_or("/opt/rocm/include".into());
    let mut compiler = Command::new("g++")
        .args(["-std=c++17", "-fsyntax-only", "-w", "-D__HIP_PLATFORM_AMD__", "-xc++", "-", "-I"])
        .arg(include)
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("g++ is installed");
    compiler.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = compiler.wait_with_output().unwrap();
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}

#[test]
#[ignore = "needs ROCm's headers; `cargo xtask validate` runs it"]
fn every_declaration_is_that_of_rocms_headers() {
    let signatures = [runtime::SIGNATURES, rtc::SIGNATURES, comgr::SIGNATURES].concat();
    let constants = CONSTANTS.iter().map(|(name, value)| format!("{name} == {value}u"));
    let claims = signatures.iter().map(signature).chain(ALIASES.iter().map(alias)).chain(constants);
    verify(claims.chain(layout())).unwrap_or_else(|complaint| panic!("{complaint}"));
}

#[test]
#[ignore = "needs ROCm's headers; `cargo xtask validate` runs it"]
fn a_declaration_that_differs_from_rocms_headers_is_noticed() {
    let claims = [signature(&("hipInit", "hipError_t", &["c_int"])), alias(&("hipStream_t", 8, "c_uint"))];
    let complaint = verify(claims).unwrap_err();
    assert!(complaint.contains("static_cast") && complaint.contains("is_enum_v<hipStream_t>"), "{complaint}");
}
