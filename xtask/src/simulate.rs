//! `cargo xtask simulate`: runs a command with the HIP backend on the stand-in for ROCm.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::workspace::{cargo, execute, target_dir};

#[derive(clap::Args)]
pub struct Arguments {
    /// The lanes of a wave
    #[arg(long, value_enum, default_value = "64")]
    wave: Wave,
    /// The program and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// The stand-in's devices, in order.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Wave {
    #[value(name = "64")]
    Wide,
    #[value(name = "32")]
    Narrow,
}

pub fn run(Arguments { wave, command }: &Arguments) -> Result<()> {
    execute(StandIn::build()?.select(*wave, Command::new(&command[0]).args(&command[1..])))
}

/// It holds the stand-in in `lib`, and the kernels that it has compiled in `libraries` and `sources`.
pub fn folder() -> Result<PathBuf> {
    Ok(target_dir()?.join("stand-in"))
}

pub struct StandIn {
    pub folder: PathBuf,
}

impl StandIn {
    pub fn build() -> Result<Self> {
        execute(cargo().args(["build", "--quiet", "--package", "isokern-hip-stand-in"]))?;
        let (target, folder) = (target_dir()?, folder()?);
        fs::create_dir_all(folder.join("lib"))?;
        // Only here does it have ROCm's names. They are links, so that it is loaded once.
        for name in ["libamdhip64.so", "libhiprtc.so", "libamd_comgr.so"] {
            let link = folder.join("lib").join(name);
            let _ = fs::remove_file(&link);
            fs::hard_link(target.join("debug/libisokern_hip_stand_in.so"), link)?;
        }
        Ok(Self { folder })
    }

    /// Makes a command use one of its devices.
    pub fn select<'a>(&self, wave: Wave, command: &'a mut Command) -> &'a mut Command {
        command.env("ISOKERN_ROCM_DIR", self.folder.join("lib")).env("ISOKERN_TEST_STAND_IN", &self.folder);
        command.env("ISOKERN_BACKEND", format!("hip:{}", wave as usize)).env("ISOKERN_CACHE_DIR", "")
    }
}
