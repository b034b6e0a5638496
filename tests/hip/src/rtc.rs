//! What `libhiprtc` and `libamd_comgr` export.

use std::ffi::{CStr, c_char};

use crate::{compiler, kernel};

const SUCCESS: u32 = 0;
const INVALID: u32 = 3;
const COMPILATION: u32 = 6;

const ISA_NAMES: [&CStr; 2] = [c"amdgcn-amd-amdhsa--gfx90a", c"amdgcn-amd-amdhsa--gfx1100"];

#[derive(Default)]
struct Program {
    source: String,
    log: Vec<u8>,
    code: Vec<u8>,
}

fn compile(source: &str, options: &[String]) -> Result<Vec<u8>, String> {
    let option = |prefix: &str| {
        options.iter().find_map(|option| option.strip_prefix(prefix)).ok_or(format!("{prefix} is missing"))
    };
    let (architecture, wave_size) = (option("--offload-arch=")?, option("-DIK_WARP_SIZE=")?);
    option("-ffp-contract=")?;
    let library = compiler::build(source).map_err(|error| error.to_string())?;
    Ok(kernel::code_object(architecture, wave_size, &library.to_string_lossy()))
}

#[unsafe(no_mangle)]
extern "C" fn hiprtcGetErrorString(_: u32) -> *const c_char {
    c"refused by the stand-in".as_ptr()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hiprtcCreateProgram(
    program: *mut Box<Program>,
    source: *const c_char,
    _name: *const c_char,
    header_count: i32,
    _headers: *const *const c_char,
    _header_names: *const *const c_char,
) -> u32 {
    if header_count != 0 {
        return INVALID;
    }
    // SAFETY: the pointers are valid, and the source is a C string.
    unsafe {
        let source = CStr::from_ptr(source).to_string_lossy().into();
        program.write(Box::new(Program { source, ..Program::default() }));
    }
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn hiprtcDestroyProgram(program: &mut Option<Box<Program>>) -> u32 {
    program.take().map_or(INVALID, |_| SUCCESS)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hiprtcCompileProgram(
    program: &mut Program,
    count: i32,
    options: *const *const c_char,
) -> u32 {
    // SAFETY: there are this many C strings.
    let option = |index| unsafe { CStr::from_ptr(options.add(index).read()) }.to_string_lossy().into();
    match compile(&program.source, &(0..count as usize).map(option).collect::<Vec<_>>()) {
        Ok(code) => program.code = code,
        Err(complaint) => program.log = complaint.into_bytes(),
    }
    if program.code.is_empty() { COMPILATION } else { SUCCESS }
}

/// Exports the two calls that read a part of a program.
macro_rules! part {
    ($field:ident, $size:ident, $get:ident) => {
        #[unsafe(no_mangle)]
        extern "C" fn $size(program: &Program, bytes: &mut usize) -> u32 {
            *bytes = program.$field.len();
            SUCCESS
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $get(program: &Program, to: *mut u8) -> u32 {
            // SAFETY: there is room for the size that the other call gave.
            unsafe { to.copy_from(program.$field.as_ptr(), program.$field.len()) };
            SUCCESS
        }
    };
}

part!(log, hiprtcGetProgramLogSize, hiprtcGetProgramLog);
part!(code, hiprtcGetCodeSize, hiprtcGetCode);

#[unsafe(no_mangle)]
extern "C" fn amd_comgr_get_isa_count(count: &mut usize) -> u32 {
    *count = ISA_NAMES.len();
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn amd_comgr_get_isa_name(index: usize, name: &mut *const c_char) -> u32 {
    ISA_NAMES.get(index).map(|known| *name = known.as_ptr()).map_or(INVALID, |()| SUCCESS)
}
