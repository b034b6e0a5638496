//! Chooses the tree or `RNTuple` of a ROOT file, or one of the same name in each of its directories.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use isokern_rootfile::RootFile;

/// In order of preference: ALICE's `Hits` are simulated energy deposits.
const USUAL_NAMES: [&str; 2] = ["clusters", "hits"];
const MAX_LISTED: usize = 8;

/// The paths of at least one. `wanted` is a path, or a name that is looked for in every directory.
pub fn choose(file: &RootFile, wanted: Option<&str>) -> Result<Vec<String>> {
    let paths = Vec::from_iter(file.keys().iter().filter(|key| key.is_table()).map(|key| key.path.as_str()));
    if paths.is_empty() {
        let held = list(file.keys().iter().map(|key| format!("{} ({})", key.path, key.class)));
        bail!("the table must be a TTree or an RNTuple, but the file holds {held}");
    }
    if let Some(path) = wanted.map(|path| path.trim_start_matches('/')).filter(|path| paths.contains(path)) {
        return Ok(vec![path.into()]);
    }
    let names = BTreeSet::from_iter(paths.iter().map(|path| split(path).1));
    let usual =
        USUAL_NAMES.iter().find_map(|usual| names.iter().find(|name| name.eq_ignore_ascii_case(usual)));
    let name = match (wanted, usual) {
        (Some(name), _) if names.contains(name) => name,
        (Some(name), _) => bail!("there is no tree \"{name}\", only {}", list(&paths)),
        (None, Some(name)) => name,
        (None, None) if names.len() == 1 => split(paths[0]).1,
        (None, None) => bail!("the file has the trees {}: choose one with --tree", list(&names)),
    };
    let chosen = Vec::from_iter(paths.into_iter().filter(|path| split(path).1 == name));
    ensure!(
        chosen.len() == 1 || !chosen.contains(&name),
        "the file has the trees {}: choose one with --tree",
        list(&chosen)
    );
    Ok(chosen.into_iter().map(String::from).collect())
}

/// The directory and the name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items = items.into_iter();
    let shown = Vec::from_iter(items.by_ref().take(MAX_LISTED).map(|item| item.to_string())).join(", ");
    match items.count() {
        0 if shown.is_empty() => "nothing".into(),
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
