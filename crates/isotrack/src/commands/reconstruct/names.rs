//! Which files are read, and which folder each of several events is written to.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail};

use crate::input::{EXTENSIONS, is_standard_input, list_files};

pub const EVENT_PREFIX: &str = "event-";

/// A file of clusters.
#[derive(Hash)]
pub struct Input {
    pub path: PathBuf,
    /// Where its output goes, within the folder of all. It is empty for a file that was named alone.
    pub folder: PathBuf,
}

impl Input {
    pub fn is_missing(&self) -> bool {
        !self.path.exists() && !is_standard_input(&self.path)
    }

    /// Where the output of its only event goes, or that of one of its several.
    pub fn folder_of(&self, event: Option<&str>) -> PathBuf {
        event.map_or(self.folder.clone(), |name| self.folder.join(event_folder(name)))
    }

    /// What one of its events is called among combined ones: as its folder would be, without the prefix.
    pub fn name_of(&self, event: Option<&str>) -> String {
        let folders = self.folder.iter().map(|name| spelled(name.as_encoded_bytes()));
        let parts = Vec::from_iter(folders.chain(event.map(|name| spelled(name.as_bytes()))));
        if parts.is_empty() { "0".into() } else { parts.join("/") }
    }
}

/// The files that are named, and those in the folders that are. Each one's output goes to its own path, without its
/// extensions and without the folders that all of `named` share.
pub fn inputs(named: &[PathBuf]) -> Result<Vec<Input>> {
    let is_folder = |path: &Path| !is_standard_input(path) && path.is_dir();
    if let [path] = named
        && !is_folder(path)
    {
        return Ok(vec![Input { path: path.clone(), folder: PathBuf::new() }]);
    }
    let (mut paths, mut homes) = (Vec::new(), Vec::new());
    for path in named {
        let mut home = plain(path)?;
        if is_folder(path) {
            paths.extend(list_files(path)?);
        } else {
            paths.push(path.clone());
            home.pop();
        }
        homes.push(home);
    }
    let shared = homes[0].ancestors().find(|it| homes.iter().all(|home| home.starts_with(it)));
    let (mut inputs, mut seen) = (Vec::new(), HashMap::new());
    for path in paths {
        let folder = without_extensions(plain(&path)?.strip_prefix(shared.unwrap_or(Path::new("")))?);
        if let Some(earlier) = seen.insert(folder.clone(), path.clone()) {
            bail!(
                "{} and {} would both be written to {}",
                earlier.display(),
                path.display(),
                folder.display()
            );
        }
        inputs.push(Input { path, folder });
    }
    Ok(inputs)
}

/// The folder of one of a file's several events.
fn event_folder(name: &str) -> String {
    format!("{EVENT_PREFIX}{}", spelled(name.as_bytes()))
}

/// Bytes that mean something in a path or a table are spelled as in a URL.
fn spelled(name: &[u8]) -> String {
    let spell = |&byte: &u8| match byte.is_ascii_alphanumeric() || b"-_.".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    name.iter().map(spell).collect()
}

/// The whole path, but with no root and no `..`, which would lead out of the output folder.
fn plain(path: &Path) -> Result<PathBuf> {
    let mut plain = PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        match component {
            Component::Normal(name) => plain.push(name),
            Component::ParentDir => _ = plain.pop(),
            _ => {}
        }
    }
    Ok(plain)
}

fn without_extensions(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for extensions in [&["gz"][..], &EXTENSIONS] {
        let has_stem = path.file_stem().is_some_and(|stem| stem != "." && stem != "..");
        if has_stem
            && path.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
        {
            path.set_extension("");
        }
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_are_named_by_what_tells_them_apart() {
        let named = |paths: &[&str]| {
            let inputs = inputs(&Vec::from_iter(paths.iter().map(PathBuf::from)));
            inputs.map(|inputs| Vec::from_iter(inputs.into_iter().map(|input| input.folder)))
        };
        assert_eq!(named(&["/data/a.csv", "/data/b.1.CSV.gz"]).unwrap(), ["a", "b.1"].map(PathBuf::from));
        assert_eq!(
            named(&["/d/1/hits.csv", "/d/x/../2/hits.csv"]).unwrap(),
            ["1/hits", "2/hits"].map(PathBuf::from)
        );
        assert_eq!(named(&["/d/...csv", "/d/a.csv"]).unwrap(), ["...csv", "a"].map(PathBuf::from));
        assert!(named(&["a.csv", "./a.csv.gz"]).unwrap_err().to_string().ends_with("both be written to a"));
        assert_eq!(event_folder("../a b%"), "event-..%2Fa%20b%25");
    }
}
