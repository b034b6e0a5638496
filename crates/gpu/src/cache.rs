//! Compiled kernels on disk.
//!
//! An entry is named by a hash of the compiler's identity and the source. It holds a hash of that name and
//! the machine code, and then the code. Whatever goes wrong with an entry only costs a compile.
//!
//! When the entries pass a size, those that have gone unused for longest are removed. No other file ever is.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use isokern_core::Error;
use isokern_core::backend::compiling;
use sha2::{Digest, Sha256};

use crate::Compiler;

const FOLDER_VARIABLE: &str = "ISOKERN_CACHE_DIR";
const LIMIT_VARIABLE: &str = "ISOKERN_CACHE_MIB";
const USUAL_LIMIT_BYTES: u64 = 1 << 30;

/// An entry's name is a hash in hexadecimal.
const NAME_LEN: usize = 64;

/// What follows the name of a file while it is being written.
const UNFINISHED: &str = ".part";

/// A folder of compiled kernels.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: Option<PathBuf>,
    limit_bytes: u64,
}

fn digest(parts: [&[u8]; 2]) -> [u8; 32] {
    let with_length =
        |hash: Sha256, part: &[u8]| hash.chain_update((part.len() as u64).to_le_bytes()).chain_update(part);
    parts.into_iter().fold(Sha256::new(), with_length).finalize().into()
}

impl Cache {
    /// The folder in `ISOKERN_CACHE_DIR`, where an empty value means none, or else the user's cache folder.
    /// `ISOKERN_CACHE_MIB` is its limit.
    pub fn from_env() -> isokern_core::Result<Self> {
        let folder = match std::env::var_os(FOLDER_VARIABLE) {
            Some(named) => (!named.is_empty()).then(|| named.into()),
            None => dirs::cache_dir().map(|caches| caches.join("isokern")),
        };
        let Some(limit) = std::env::var_os(LIMIT_VARIABLE).filter(|limit| !limit.is_empty()) else {
            return Ok(Self { folder, ..Self::none() });
        };
        match limit.to_str().and_then(|limit| limit.trim().parse::<u64>().ok()) {
            Some(mebibytes) => Ok(Self { folder, limit_bytes: mebibytes.saturating_mul(1 << 20) }),
            None => Err(Error::Invalid(format!(
                "{LIMIT_VARIABLE} is {limit:?}, but must be a whole number of MiB"
            ))),
        }
    }

    /// No folder: everything is compiled.
    pub fn none() -> Self {
        Self { folder: None, limit_bytes: USUAL_LIMIT_BYTES }
    }

    /// This folder, which is made when it is first needed.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..Self::none() }
    }

    /// What `load` makes of the machine code for `source`, which is compiled unless a good entry has it.
    pub fn load<T>(
        &self,
        compiler: &dyn Compiler,
        source: &str,
        load: impl Fn(&[u8]) -> Result<T, String>,
    ) -> Result<T, String> {
        let key = digest([compiler.identity().as_bytes(), source.as_bytes()]);
        let name: String = key.iter().map(|byte| format!("{byte:02x}")).collect();
        let path = self.folder.as_ref().map(|folder| folder.join(&name));
        let stored = path.as_ref().and_then(|path| std::fs::read(path).ok());
        if let Some((check, code)) = stored.as_ref().and_then(|entry| entry.split_first_chunk::<32>())
            && *check == digest([&key, code])
            && let Ok(loaded) = load(code)
        {
            // An entry that cannot be touched only looks older than it is.
            let _ = path.map(|path| File::options().write(true).open(path)?.set_modified(SystemTime::now()));
            return Ok(loaded);
        }
        let code = compiling(|| compiler.compile(source)).map_err(|error| error.to_string())??;
        if let Some(folder) = &self.folder {
            // A folder that cannot be written is no reason to stop.
            let _ = store(folder, &name, &[&digest([&key, &code])[..], &code].concat());
            trim(folder, self.limit_bytes);
        }
        load(&code)
    }
}

/// Removes the oldest entries until the rest fit. A file that a killed process left half written counts as one.
fn trim(folder: &Path, limit_bytes: u64) {
    let is_entry = |name: &[u8]| {
        let Some((hash, rest)) = name.split_at_checked(NAME_LEN) else { return false };
        hash.iter().all(u8::is_ascii_hexdigit) && (rest.is_empty() || rest.starts_with(UNFINISHED.as_bytes()))
    };
    let files = folder.read_dir().into_iter().flatten().flatten();
    let entries = files.filter(|file| is_entry(file.file_name().as_encoded_bytes())).filter_map(|file| {
        let metadata = file.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len(), file.path()))
    });
    let mut entries: Vec<_> = entries.collect();
    entries.sort();
    let mut kept_bytes = 0;
    for (_, bytes, path) in entries.into_iter().rev() {
        kept_bytes += bytes;
        if kept_bytes > limit_bytes {
            // Another process may have been quicker.
            let _ = std::fs::remove_file(path);
        }
    }
}

/// Other processes see the whole entry or none of it.
pub(crate) fn store(folder: &Path, name: &str, entry: &[u8]) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::with_prefix_in([name, UNFINISHED].concat(), folder)?;
    file.write_all(entry)?;
    file.persist(folder.join(name)).map(drop).map_err(|failed| failed.error)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;
    use crate::{Dialect, Mode};

    struct Counting(&'static str, AtomicUsize);

    impl Compiler for Counting {
        fn dialect(&self) -> Dialect {
            Dialect("")
        }

        fn in_mode(&self, _: Mode) -> Box<dyn Compiler> {
            unreachable!("the cache takes its compiler as it is")
        }

        fn identity(&self) -> String {
            self.0.into()
        }

        fn compile(&self, source: &str) -> Result<Vec<u8>, String> {
            self.1.fetch_add(1, Relaxed);
            Ok(format!("{} made {source}", self.0).into_bytes())
        }
    }

    /// Whether the compiler ran. Either way the code must be the right one.
    fn compiles(cache: &Cache, identity: &'static str, source: &str) -> bool {
        let compiler = Counting(identity, AtomicUsize::new(0));
        let code = cache.load(&compiler, source, |code| Ok(code.to_vec())).unwrap();
        assert_eq!(String::from_utf8(code).unwrap(), format!("{identity} made {source}"));
        compiler.1.into_inner() > 0
    }

    #[test]
    fn only_the_same_compiler_and_source_are_served() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path().join("new"));
        assert!(compiles(&cache, "v1", "ab"));
        assert!(!compiles(&cache, "v1", "ab"));
        assert!(compiles(&cache, "v1", "ac"));
        assert!(compiles(&cache, "v2", "ab"));
        assert!(compiles(&cache, "v1a", "b"));
    }

    #[test]
    fn the_entry_that_has_gone_unused_for_longest_makes_room() {
        let folder = tempfile::tempdir().unwrap();
        let entry_bytes = 32 + "v1 made a".len() as u64;
        let cache = Cache { limit_bytes: 2 * entry_bytes, ..Cache::at(folder.path()) };
        let stranger = folder.path().join("notes.txt");
        std::fs::write(&stranger, [0; 1000]).unwrap();
        let let_time_pass = || {
            for file in folder.path().read_dir().unwrap() {
                let file = File::options().write(true).open(file.unwrap().path()).unwrap();
                let modified = file.metadata().unwrap().modified().unwrap();
                file.set_modified(modified - std::time::Duration::from_secs(60)).unwrap();
            }
        };
        for (source, is_compiled) in
            [("a", true), ("b", true), ("a", false), ("c", true), ("a", false), ("b", true)]
        {
            assert_eq!(compiles(&cache, "v1", source), is_compiled, "{source}");
            let_time_pass();
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), 3);
        assert!(stranger.exists());
    }

    #[test]
    fn a_damaged_entry_costs_one_compile() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path());
        compiles(&cache, "v1", "source");
        let path = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
        let good = std::fs::read(&path).unwrap();
        let flipped = |at: usize| [&good[..at], &[!good[at]], &good[at + 1..]].concat();
        for damaged in
            [Vec::new(), good[..20].to_vec(), good[..good.len() - 1].to_vec(), flipped(3), flipped(35)]
        {
            std::fs::write(&path, damaged).unwrap();
            assert!(compiles(&cache, "v1", "source"));
            assert!(!compiles(&cache, "v1", "source"));
        }
    }

    #[test]
    fn an_entry_that_does_not_load_is_compiled_again() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, compiler) = (Cache::at(folder.path()), Counting("v1", AtomicUsize::new(0)));
        compiles(&cache, "v1", "source");
        let only_fresh = |_: &[u8]| if compiler.1.load(Relaxed) > 0 { Ok(()) } else { Err("stale".into()) };
        assert_eq!(cache.load(&compiler, "source", only_fresh), Ok(()));
    }

    #[test]
    fn a_folder_that_cannot_be_written_only_costs_compiles() {
        // Even root cannot make a folder inside a file.
        let file = tempfile::NamedTempFile::new().unwrap();
        let cache = Cache::at(file.path().join("cache"));
        assert!(compiles(&cache, "v1", "source"));
        assert!(compiles(&cache, "v1", "source"));
    }
}
