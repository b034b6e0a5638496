//! Compiled kernels on disk.
//!
//! An entry is named by a hash of the compiler's identity and the source. It holds a hash of that name and
//! the machine code, and then the code. Whatever goes wrong with an entry only costs a compile.

use std::io::Write;
use std::path::{Path, PathBuf};

use isokern_core::backend::compiling;
use sha2::{Digest, Sha256};

use crate::Compiler;

/// A folder of compiled kernels.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: Option<PathBuf>,
}

fn digest(parts: [&[u8]; 2]) -> [u8; 32] {
    let with_length =
        |hash: Sha256, part: &[u8]| hash.chain_update((part.len() as u64).to_le_bytes()).chain_update(part);
    parts.into_iter().fold(Sha256::new(), with_length).finalize().into()
}

impl Cache {
    /// The folder in `ISOKERN_CACHE_DIR`, where an empty value means none, or else the user's cache folder.
    pub fn from_env() -> Self {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let folder = match std::env::var_os("ISOKERN_CACHE_DIR") {
            Some(_) => variable("ISOKERN_CACHE_DIR"),
            None => (variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA")))
                .or_else(|| variable("HOME").map(|home| home.join(".cache")))
                .map(|caches| caches.join("isokern")),
        };
        Self { folder }
    }

    /// No folder: everything is compiled.
    pub fn none() -> Self {
        Self { folder: None }
    }

    /// This folder, which is made when it is first needed.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()) }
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
        let stored = self.folder.as_ref().and_then(|folder| std::fs::read(folder.join(&name)).ok());
        if let Some((check, code)) = stored.as_ref().and_then(|entry| entry.split_first_chunk::<32>())
            && *check == digest([&key, code])
            && let Ok(loaded) = load(code)
        {
            return Ok(loaded);
        }
        let code = compiling(|| compiler.compile(source))?;
        if let Some(folder) = &self.folder {
            // A folder that cannot be written is no reason to stop.
            let _ = store(folder, &name, &[&digest([&key, &code])[..], &code].concat());
        }
        load(&code)
    }
}

/// Other processes see the whole entry or none of it.
pub(crate) fn store(folder: &Path, name: &str, entry: &[u8]) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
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
