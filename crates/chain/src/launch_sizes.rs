//! The table of launch sizes for each architecture.

use std::any::TypeId;
use std::collections::{BTreeMap, HashMap};
use std::num::{NonZeroU16, NonZeroUsize};
use std::str::FromStr;

use isokern::backend::LaunchSize;
use isokern::{DeviceInfo, Entry};
use serde::Deserialize;

use crate::error::require;
use crate::{Error, Result};

/// Launch sizes by architecture and kernel, which apply wherever a launch leaves the choice.
///
/// It is parsed from TOML. A section is named after a backend or an [architecture](DeviceInfo::architecture),
/// and the second beats the first.
///
/// ```
/// let sizes: isokern_chain::LaunchSizes = "
///     [hip]
///     Smooth = { block = 256 }
///     [sm_90]
///     Smooth = { block = 128, blocks_per_processor = 8 }
/// ".parse()?;
/// # Ok::<(), isokern_chain::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct LaunchSizes(BTreeMap<String, BTreeMap<String, Row>>);

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    block: Option<NonZeroUsize>,
    blocks_per_processor: Option<NonZeroU16>,
}

impl FromStr for LaunchSizes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let table = toml::from_str(text.trim_start_matches('\u{feff}'));
        table
            .map(Self)
            .map_err(|error| Error::Config(format!("bad launch sizes: {}", error.to_string().trim_end())))
    }
}

fn is_section(name: &str) -> bool {
    ["cpu", "cuda", "hip", "check", "x86_64", "aarch64", std::env::consts::ARCH].contains(&name)
        || ["sm_", "gfx"].iter().any(|family| name.starts_with(family))
}

impl LaunchSizes {
    /// Checks every section, and puts those for a device over `sizes`.
    pub(crate) fn apply(
        &self,
        kernels: &[Entry],
        device: &DeviceInfo,
        sizes: &mut HashMap<TypeId, LaunchSize>,
    ) -> Result<()> {
        let names: Vec<_> = kernels.iter().map(Entry::name).collect();
        let mut sections: Vec<_> = self.0.iter().collect();
        sections.sort_by_key(|(section, _)| **section == device.architecture);
        for (section, rows) in sections {
            require(is_section(section), || {
                format!(
                    "the launch sizes have a section [{section}], which is no backend or architecture such as cuda or sm_90"
                )
            })?;
            for (name, row) in rows {
                let Some(kernel) = names.iter().position(|known| known == name).map(|index| &kernels[index])
                else {
                    let known = names.join(", ");
                    return Err(Error::Config(format!(
                        "the launch sizes name a kernel {name}, but the kernels are: {known}"
                    )));
                };
                let block = row.block.map(usize::from);
                if let Some(threads) = block.filter(|&threads| !kernel.block_size().allows([threads, 1, 1])) {
                    return Err(Error::Config(format!(
                        "the launch sizes give {name} blocks of {threads}, which it does not allow"
                    )));
                }
                if section == device.backend || *section == device.architecture {
                    let size = sizes.entry(kernel.id()).or_default();
                    size.block = block.or(size.block);
                    size.blocks_per_processor =
                        row.blocks_per_processor.map(|it| it.get().into()).or(size.blocks_per_processor);
                }
            }
        }
        Ok(())
    }
}
