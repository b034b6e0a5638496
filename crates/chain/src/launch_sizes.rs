//! The table of launch sizes for each architecture.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::num::{NonZeroU16, NonZeroUsize};
use std::str::FromStr;

use isokern::backend::listed;
use isokern::{DeviceInfo, Entry, LaunchSize};
use serde::{Deserialize, Serialize};
use toml_writer::ToTomlKey;

use crate::error::require;
use crate::{Error, Result};

const VERSION_KEY: &str = "format_version";
const FORMAT_VERSION: i64 = 1;

/// Launch sizes by architecture and kernel, which apply wherever a launch leaves the choice.
///
/// It is parsed from TOML, and displayed as TOML. A section is named after a backend or an
/// [architecture](DeviceInfo::architecture), and the second beats the first. A [`Tuner`](crate::Tuner) finds good sizes.
///
/// ```
/// let sizes: isokern_chain::LaunchSizes = "
///     format_version = 1  # optional
///     [hip]
///     Smooth = { block = 256 }
///     [sm_90]
///     Smooth = { block = 128, blocks_per_processor = 8 }
/// ".parse()?;
/// # Ok::<(), isokern_chain::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LaunchSizes(BTreeMap<String, BTreeMap<String, Row>>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Row {
    pub block: Option<NonZeroUsize>,
    pub blocks_per_processor: Option<NonZeroU16>,
}

impl Row {
    /// This row, with what it leaves open from another.
    pub fn or(self, other: Self) -> Self {
        let blocks_per_processor = self.blocks_per_processor.or(other.blocks_per_processor);
        Self { block: self.block.or(other.block), blocks_per_processor }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let block = self.block.map(|threads| format!("block = {threads}"));
        let blocks = self.blocks_per_processor.map(|blocks| format!("blocks_per_processor = {blocks}"));
        f.write_str(&Vec::from_iter(block.into_iter().chain(blocks)).join(", "))
    }
}

impl FromStr for LaunchSizes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let bad = |mut error: toml::de::Error| {
            error.set_input(Some(text));
            Error::Config(format!("bad launch sizes: {}", error.to_string().trim_end()))
        };
        let mut table = toml::de::DeTable::parse(text).map_err(bad)?;
        if let Some(version) = table.get_mut().remove(VERSION_KEY) {
            let version = i64::deserialize(toml::de::ValueDeserializer::from(version)).map_err(bad)?;
            require(version == FORMAT_VERSION, || {
                format!(
                    "the launch sizes have {VERSION_KEY} {version}, but this program reads {FORMAT_VERSION}"
                )
            })?;
        }
        Deserialize::deserialize(toml::de::Deserializer::from(table)).map(Self).map_err(bad)
    }
}

impl fmt::Display for LaunchSizes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{VERSION_KEY} = {FORMAT_VERSION}")?;
        for (section, rows) in &self.0 {
            writeln!(f, "\n[{}]", section.to_toml_key())?;
            for (kernel, row) in rows {
                // As a value, a row is one line, where the serialiser would give it a section.
                let row = toml::Value::try_from(row).map_err(|_| fmt::Error)?;
                writeln!(f, "{} = {row}", kernel.to_toml_key())?;
            }
        }
        Ok(())
    }
}

/// Whether it is the name of a backend, or of an architecture of one.
fn is_section(name: &str) -> bool {
    let is_of = |architectures: &[&str]| architectures.iter().any(|family| name.starts_with(family));
    listed().iter().any(|backend| backend.name == name || is_of(backend.architectures))
}

impl LaunchSizes {
    /// Puts a row over a kernel's, for devices like this one.
    pub(crate) fn set(&mut self, device: &DeviceInfo, kernel: &str, row: Row) {
        let section = if is_section(&device.architecture) { &device.architecture } else { device.backend };
        let known = self.0.entry(section.into()).or_default().entry(kernel.into()).or_default();
        *known = row.or(*known);
    }

    /// Checks every section, and puts those for a device over `sizes`.
    pub(crate) fn apply(
        &self,
        kernels: &[Entry],
        device: &DeviceInfo,
        sizes: &mut HashMap<Entry, LaunchSize>,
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
                    let size = sizes.entry(*kernel).or_default();
                    size.block = block.or(size.block);
                    size.blocks_per_processor =
                        row.blocks_per_processor.map(|it| it.get().into()).or(size.blocks_per_processor);
                }
            }
        }
        Ok(())
    }
}
