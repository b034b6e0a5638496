//! The text that names a device, such as `cuda:1` or `check:warp=64,seed=7`.

use isokern_core::{Error, MAX_BLOCK_SIZE, Result};

use crate::Options;
use crate::backends::{Listed, listed};

/// The settings that every backend takes.
const KEYS: &[&str] = &["block", "graphs", "fold", "maths", "lines"];

pub struct Selector {
    /// `None` for `auto`.
    pub backend: Option<Listed>,
    pub index: Option<usize>,
    pub options: Options,
}

/// The error for a selector with a bad setting.
pub fn refusal(text: &str, origin: &str, why: &str) -> Error {
    Error::Invalid(format!("bad backend {text:?}{origin}: {why}"))
}

impl Selector {
    /// `origin` says where the text came from, for errors. Its settings beat those of `options`.
    pub fn parse(text: &str, origin: &str, options: &Options) -> Result<Self> {
        let (name, items) = text.split_once(':').map_or((text, None), |(name, items)| (name, Some(items)));
        let unknown = || {
            let names: Vec<_> = listed().into_iter().map(|backend| backend.name).collect();
            let advice = format!("use auto, {}, or a device such as cuda:1", names.join(", "));
            Error::Invalid(format!("unknown backend {text:?}{origin}; {advice}"))
        };
        let backend = listed().into_iter().find(|backend| backend.name.eq_ignore_ascii_case(name));
        if backend.is_none() && !name.eq_ignore_ascii_case("auto") {
            return Err(unknown());
        }
        let mut selector = Self { backend, index: None, options: options.clone() };
        for item in items.into_iter().flat_map(|items| items.split(',')) {
            match item.split_once('=') {
                Some((key, value)) => {
                    selector.set(key.trim(), value.trim()).map_err(|why| refusal(text, origin, &why))?
                }
                None if backend.is_some() && selector.index.is_none() => {
                    selector.index = Some(item.parse().map_err(|_| unknown())?);
                }
                None => return Err(unknown()),
            }
        }
        Ok(selector)
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let own_keys = self.backend.map_or(&[][..], |backend| backend.settings);
        let must_be = |rule: &str| format!("{key} must be {rule}");
        let switch = || match value {
            "on" | "off" => Ok(value == "on"),
            _ => Err(must_be("on or off")),
        };
        match key {
            "block" => {
                let threads = value.parse().ok().filter(|threads| (1..=MAX_BLOCK_SIZE).contains(threads));
                self.options.block_size =
                    Some(threads.ok_or_else(|| must_be(&format!("from 1 to {MAX_BLOCK_SIZE}")))?);
            }
            "graphs" => self.options.graphs = switch()?,
            "fold" => self.options.folds = switch()?,
            "lines" => self.options.mode.lines = switch()?,
            "maths" if matches!(value, "fast" | "strict") => self.options.mode.fast_maths = value == "fast",
            "maths" => return Err(must_be("strict or fast")),
            _ if own_keys.contains(&key) => self.options.settings.push((key.into(), value.into())),
            _ => {
                return Err(format!(
                    "it has no setting {key:?}, only {}",
                    [KEYS, own_keys].concat().join(", ")
                ));
            }
        }
        Ok(())
    }
}
