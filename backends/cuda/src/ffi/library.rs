//! Finding NVIDIA's libraries.

use std::env::var_os;
use std::path::{Path, PathBuf};

use isokern_core::Result;
use isokern_gpu::Library;

use crate::{OLDEST_CUDA, unavailable};

/// Names the one folder in which to look for NVRTC.
const FOLDER_VARIABLE: &str = "ISOKERN_NVRTC_DIR";

/// No NVRTC of a later major version is looked for by its number, unless the driver is that new.
const NEWEST_CUDA: i32 = 14;

pub const INSTALL_NVRTC: &str = "Install the CUDA toolkit, or pip's nvidia-cuda-nvrtc (nvidia-cuda-nvrtc-cu12 for a \
    driver of CUDA 12 or a V100) and name its folder in ISOKERN_NVRTC_DIR";

/// The toolkit has a `libcuda.so` that is only a stub for the linker, so that name is never tried.
pub fn open_driver() -> Result<Library> {
    let name = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };
    let refuse = |cause| unavailable(cause, "Install NVIDIA driver 525 or later");
    // SAFETY: this is NVIDIA's library, from the system's folders.
    unsafe { Library::open([name.into()], format!("{name} was not found"), refuse) }
}

/// NVRTC's files. Those whose code a driver of this major version can load come first, and of those the newest.
fn nvrtc_names(driver_major: Option<i32>, on_windows: bool) -> Vec<String> {
    let best = driver_major.unwrap_or(NEWEST_CUDA).max(OLDEST_CUDA);
    let majors = (OLDEST_CUDA..=best).rev().chain(best + 1..=NEWEST_CUDA);
    if on_windows {
        return majors.map(|major| format!("nvrtc64_{major}0_0.dll")).collect();
    }
    majors.map(|major| format!("libnvrtc.so.{major}")).chain(["libnvrtc.so".into()]).collect()
}

/// Where to look, in order. An empty path leaves the search to the system.
fn nvrtc_folders() -> Vec<PathBuf> {
    let roots = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(var_os).filter(|root| !root.is_empty());
    let roots = roots.map(PathBuf::from).chain(["/usr/local/cuda".into(), "/opt/cuda".into()]);
    let insides: &[&str] = if cfg!(windows) { &["bin/x64", "bin"] } else { &["lib64"] };
    let toolkits = roots.flat_map(|root| insides.iter().map(move |inside| root.join(inside)));
    [PathBuf::new()].into_iter().chain(toolkits).collect()
}

pub fn open_nvrtc(driver_major: Option<i32>) -> Result<Library> {
    let named = var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let searched = named.as_ref().map(|folder| format!(" in {}", folder.display())).unwrap_or_default();
    let folders = named.map_or_else(nvrtc_folders, |folder| vec![folder]);
    let names = nvrtc_names(driver_major, cfg!(windows));
    let paths = names.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
    let missing = format!("{} was not found{searched}", if cfg!(windows) { "NVRTC" } else { "libnvrtc.so" });
    // SAFETY: this is NVIDIA's library, from the system's or a toolkit's folders or one that the user named.
    let library = unsafe { Library::open(paths, missing, |cause| unavailable(cause, INSTALL_NVRTC)) }?;
    library.path().parent().into_iter().for_each(load_builtins);
    Ok(library)
}

/// NVRTC opens its built-in headers by a bare name, which the system finds only if they have been loaded.
fn load_builtins(folder: &Path) {
    let is_builtins =
        |name: &str| name.starts_with("libnvrtc-builtins.so") || name.starts_with("nvrtc-builtins64");
    let files = folder.read_dir().into_iter().flatten().flatten();
    for file in files.filter(|file| is_builtins(&file.file_name().to_string_lossy())) {
        // SAFETY: this is NVIDIA's library, from beside NVRTC. NVRTC reports it if it does not load.
        let _ = unsafe { Library::open([file.path()], String::new(), isokern_core::Error::Device) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nvrtc_that_suits_the_driver_comes_first() {
        assert_eq!(
            nvrtc_names(Some(12), false),
            ["libnvrtc.so.12", "libnvrtc.so.13", "libnvrtc.so.14", "libnvrtc.so"]
        );
        assert_eq!(
            nvrtc_names(Some(13), true),
            ["nvrtc64_130_0.dll", "nvrtc64_120_0.dll", "nvrtc64_140_0.dll"]
        );
    }
}
