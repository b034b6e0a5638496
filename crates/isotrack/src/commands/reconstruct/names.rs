//! Which folder each of several events is written to.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail};

/// A relative path for each input: none for a single one, and otherwise the input's own, without the folders that
/// all share and without `.csv` and `.gz`.
pub fn folders(inputs: &[PathBuf]) -> Result<Vec<PathBuf>> {
    if inputs.len() == 1 {
        return Ok(vec![PathBuf::new()]);
    }
    let paths = inputs.iter().map(|path| plain(path)).collect::<Result<Vec<_>>>()?;
    let mut shared = paths[0].parent().into_iter().flat_map(Path::ancestors);
    let shared = shared
        .find(|it| paths.iter().all(|path| path.starts_with(it) && path != it))
        .unwrap_or(Path::new(""));
    let folders: Vec<_> =
        paths.iter().map(|path| path.strip_prefix(shared).unwrap_or(path).to_owned()).collect();
    let mut seen = HashMap::new();
    for (folder, input) in folders.iter().zip(inputs) {
        if let Some(earlier) = seen.insert(folder, input) {
            bail!(
                "{} and {} would both be written to {}",
                earlier.display(),
                input.display(),
                folder.display()
            );
        }
    }
    Ok(folders)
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
    for extension in ["gz", "csv"] {
        let has_stem = plain.file_stem().is_some_and(|stem| stem != "." && stem != "..");
        if has_stem && plain.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)) {
            plain.set_extension("");
        }
    }
    Ok(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_are_named_by_what_tells_them_apart() {
        let named = |inputs: &[&str]| folders(&Vec::from_iter(inputs.iter().map(PathBuf::from)));
        assert_eq!(named(&["/data/a.csv", "/data/b.1.CSV.gz"]).unwrap(), ["a", "b.1"].map(PathBuf::from));
        assert_eq!(
            named(&["/d/1/hits.csv", "/d/x/../2/hits.csv"]).unwrap(),
            ["1/hits", "2/hits"].map(PathBuf::from)
        );
        assert_eq!(named(&["/d/...csv", "/d/a.csv"]).unwrap(), ["...csv", "a"].map(PathBuf::from));
        assert!(named(&["a.csv", "./a.csv.gz"]).unwrap_err().to_string().ends_with("both be written to a"));
    }
}
