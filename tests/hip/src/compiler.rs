//! The host's C++ compiler, with UBSan.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Error, Result};
use std::path::PathBuf;
use std::process::Command;

const HOST: &str = include_str!("host.hpp");

const OPTIONS: [&str; 11] = [
    "-std=c++17",
    "-Og",
    "-pipe",
    "-shared",
    "-fPIC",
    "-Wl,-Bsymbolic",
    "-w",
    "-fno-exceptions",
    "-ffp-contract=off",
    "-fsanitize=undefined,float-cast-overflow",
    "-fno-sanitize-recover=all",
];

/// The path of a library with the kernel of `source`, which is left in `sources/` for the real compilers.
///
/// The wave width is a run-time value here, so all devices and processes share one library.
pub fn build(source: &str) -> Result<PathBuf> {
    let declaration =
        source.rsplit_once("IK_KERNEL(IK_MAX_THREADS) ").and_then(|(_, rest)| rest.split_once('('));
    let (symbol, _) = declaration.ok_or(Error::other("the source has no kernel"))?;
    let mut hasher = DefaultHasher::new();
    (source, HOST, OPTIONS).hash(&mut hasher);
    let folder = crate::folder().ok_or(Error::other("the stand-in has no folder"))?;
    let path = |kind: &str, extension: &str| {
        let name = format!("{symbol}-{:016x}.{extension}", hasher.finish());
        fs::create_dir_all(folder.join(kind)).map(|()| folder.join(kind).join(name))
    };

    let lock = File::create(path("libraries", "lock")?)?;
    lock.lock()?;
    fs::write(path("sources", "hip")?, source)?;
    let (input, draft, library) =
        (path("libraries", "cpp")?, path("libraries", "draft")?, path("libraries", "so")?);
    if !library.exists() {
        fs::write(&input, format!("{HOST}{source}IK_EXPORT({symbol})\n"))?;
        let run = Command::new("g++").args(OPTIONS).arg(&input).arg("-o").arg(&draft).output();
        let run =
            run.map_err(|error| Error::other(format!("the stand-in needs g++ 11 or later: {error}")))?;
        if !run.status.success() {
            return Err(Error::other(String::from_utf8_lossy(&run.stderr)));
        }
        fs::rename(draft, &library)?;
    }
    Ok(library)
}
