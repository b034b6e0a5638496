//! Finding ROCm's libraries.

use std::env::var_os;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use isokern_core::Result;

use crate::unavailable;

/// Names the one folder in which to look.
const FOLDER_VARIABLE: &str = "ISOKERN_ROCM_DIR";
const INSTALL: &str =
    "Install ROCm 6 or later, naming its lib folder in ISOKERN_ROCM_DIR if it is not /opt/rocm/lib";

/// A library that stays loaded.
pub struct Library {
    file: &'static str,
    loaded: ManuallyDrop<libloading::Library>,
}

/// Where to look, in order. An empty path leaves the search to the system.
fn folders(named: Option<PathBuf>) -> Vec<PathBuf> {
    let roots = ["ROCM_PATH", "HIP_PATH"].into_iter().filter_map(var_os).filter(|root| !root.is_empty());
    let usual = roots.map(|root| PathBuf::from(root).join("lib")).chain(["".into(), "/opt/rocm/lib".into()]);
    named.map_or_else(|| usual.collect(), |folder| vec![folder])
}

impl Library {
    /// Opens `file` with one of these versions after its name, or else with none.
    pub fn open(file: &'static str, versions: &[u32]) -> Result<Self> {
        #[cfg(feature = "hip-sys")]
        if file == "libamdhip64.so" {
            // The calls that `hip-sys` lacks must come from the runtime that was linked.
            return Ok(Self {
                file,
                loaded: ManuallyDrop::new(libloading::os::unix::Library::this().into()),
            });
        }
        let named = var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let names: Vec<_> =
            versions.iter().map(|version| format!("{file}.{version}")).chain([file.into()]).collect();
        let mut broken = None;
        for path in
            folders(named.clone()).iter().flat_map(|folder| names.iter().map(|name| folder.join(name)))
        {
            // SAFETY: this is AMD's library, from the system's folders or one that the user named.
            match unsafe { libloading::Library::new(&path) } {
                Ok(loaded) => return Ok(Self { file, loaded: ManuallyDrop::new(loaded) }),
                Err(error) if broken.is_none() && path.is_file() => {
                    let why =
                        std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
                    broken = Some(format!("{} cannot be loaded: {why}", path.display()));
                }
                Err(_) => {}
            }
        }
        let searched = named.map(|folder| format!(" in {}", folder.display())).unwrap_or_default();
        Err(unavailable(broken.unwrap_or(format!("{file} was not found{searched}")), INSTALL))
    }

    /// The address of a function, which is not null.
    pub fn find(&self, name: &str) -> Result<*const ()> {
        // SAFETY: any function can be held as this type, and it is not called through it.
        let function = unsafe { self.loaded.get::<unsafe extern "C" fn()>(name) };
        let too_old = |_| unavailable(format!("{} lacks {name}, so it is too old", self.file), INSTALL);
        function.map(|function| *function as *const ()).map_err(too_old)
    }
}
