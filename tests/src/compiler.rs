//! The host's C++ compiler, with UBSan.

use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use isokern_codegen::{Compiler, Dialect};

/// A folder that gets each kernel's source, with [`Dialect::PLACEHOLDER`] for its dialect.
const SOURCES_VARIABLE: &str = "ISOKERN_TEST_SOURCES";

const OPTIONS: [&str; 8] = [
    "-std=c++17",
    "-O1",
    "-shared",
    "-fPIC",
    "-w",
    "-ffp-contract=off",
    "-fsanitize=undefined,float-cast-overflow",
    "-fno-sanitize-recover=all",
];

pub struct HostCompiler {
    pub warp_size: usize,
}

impl HostCompiler {
    fn build(&self, source: &str) -> std::io::Result<Result<Vec<u8>, String>> {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        if let Some(folder) = std::env::var_os(SOURCES_VARIABLE).map(PathBuf::from) {
            let name = format!("{}-{}.cpp", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
            std::fs::write(folder.join(name), source)?;
        }
        let folder = tempfile::tempdir()?;
        let (input, output) = (folder.path().join("kernel.cpp"), folder.path().join("kernel.so"));
        std::fs::write(&input, source.replace(Dialect::PLACEHOLDER.0, include_str!("host.hpp")))?;
        let mut command = Command::new(std::env::var_os("CXX").unwrap_or("g++".into()));
        let run = command
            .args(OPTIONS)
            .arg(format!("-DIK_WARP_SIZE={}u", self.warp_size))
            .arg(&input)
            .arg("-o")
            .arg(&output)
            .output()?;
        Ok(if run.status.success() {
            Ok(std::fs::read(output)?)
        } else {
            Err(String::from_utf8_lossy(&run.stderr).into())
        })
    }
}

impl Compiler for HostCompiler {
    fn dialect(&self) -> Dialect {
        Dialect::PLACEHOLDER
    }

    fn identity(&self) -> String {
        format!("host {} {}", self.warp_size, OPTIONS.join(" "))
    }

    fn compile(&self, source: &str) -> Result<Vec<u8>, String> {
        self.build(source).map_err(|error| format!("the emulator needs g++: {error}"))?
    }
}
