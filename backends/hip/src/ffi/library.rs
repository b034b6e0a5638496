//! Finding ROCm's libraries.

use std::env::var_os;
use std::path::PathBuf;

use isokern_core::{Error, Result};
use isokern_gpu::Library;

/// Names the one folder in which to look.
const FOLDER_VARIABLE: &str = "ISOKERN_ROCM_DIR";
const INSTALL: &str =
    "Install ROCm 6 or later, naming its lib folder in ISOKERN_ROCM_DIR if it is not /opt/rocm/lib";

/// The major versions of ROCm that the backend takes, the newest first.
const MAJORS: [u32; 2] = [7, 6];

/// One of ROCm's libraries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Runtime,
    Hiprtc,
    Comgr,
}

impl Part {
    /// Its files, with that of no particular version last.
    fn names(self, on_windows: bool) -> Vec<String> {
        // On Windows, the compiler's names hold the minor version too.
        let releases = || {
            MAJORS.iter().flat_map(|major| (0..10).rev().map(move |minor| format!("{major:02}{minor:02}")))
        };
        let (versioned, plain): (Vec<_>, _) = match (self, on_windows) {
            (Self::Runtime, false) => {
                (MAJORS.map(|it| format!("libamdhip64.so.{it}")).into(), "libamdhip64.so")
            }
            (Self::Hiprtc, false) => (MAJORS.map(|it| format!("libhiprtc.so.{it}")).into(), "libhiprtc.so"),
            (Self::Comgr, false) => {
                ([3, 2].map(|it| format!("libamd_comgr.so.{it}")).into(), "libamd_comgr.so")
            }
            (Self::Runtime, true) => (MAJORS.map(|it| format!("amdhip64_{it}.dll")).into(), "amdhip64.dll"),
            (Self::Hiprtc, true) => (releases().map(|it| format!("hiprtc{it}.dll")).collect(), "hiprtc.dll"),
            (Self::Comgr, true) => {
                let of_the_driver = [3, 2].map(|it| format!("amd_comgr_{it}.dll"));
                (
                    releases().map(|it| format!("amd_comgr{it}.dll")).chain(of_the_driver).collect(),
                    "amd_comgr.dll",
                )
            }
        };
        versioned.into_iter().chain([plain.into()]).collect()
    }

    pub fn open(self) -> Result<Library> {
        let names = self.names(cfg!(windows));
        let plain = names.last().map_or("", String::as_str);
        #[cfg(all(feature = "hip-sys", unix))]
        if self == Self::Runtime {
            // The calls that `hip-sys` lacks must come from the runtime that was linked.
            return Ok(Library::new(
                libloading::os::unix::Library::this().into(),
                plain.as_ref(),
                unavailable,
            ));
        }
        let named = var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let searched = named.as_ref().map(|folder| format!(" in {}", folder.display())).unwrap_or_default();
        let folders = folders(named);
        let paths = folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
        // SAFETY: this is AMD's library, from the system's folders or one that the user named.
        unsafe { Library::open(paths, format!("{plain} was not found{searched}"), unavailable) }
    }
}

fn unavailable(cause: String) -> Error {
    crate::unavailable(cause, INSTALL)
}

/// Where to look, in order. An empty path leaves the search to the system.
fn folders(named: Option<PathBuf>) -> Vec<PathBuf> {
    let inside = if cfg!(windows) { "bin" } else { "lib" };
    let roots = ["ROCM_PATH", "HIP_PATH"].into_iter().filter_map(var_os).filter(|root| !root.is_empty());
    let usual = roots.map(|root| PathBuf::from(root).join(inside)).chain(["".into(), "/opt/rocm/lib".into()]);
    named.map_or_else(|| usual.collect(), |folder| vec![folder])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_has_its_own_names() {
        for (part, name) in [
            (Part::Runtime, "amdhip64_6.dll"),
            (Part::Hiprtc, "hiprtc0602.dll"),
            (Part::Comgr, "amd_comgr_2.dll"),
        ] {
            assert!(part.names(true).contains(&name.into()), "{name}");
            assert!(part.names(true).iter().all(|name| name.ends_with(".dll")));
        }
    }
}
