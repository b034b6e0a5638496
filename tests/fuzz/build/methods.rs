//! Finds the standard methods that kernels have, in the library's source.

use std::{fs, io};

pub const LIBRARY: &str = "../../crates/core/src/library";

/// Each method with the name of its file. One that several types have is listed for each.
pub fn list() -> io::Result<Vec<(String, String)>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(LIBRARY)?.chain(fs::read_dir(format!("{LIBRARY}/integer"))?) {
        let path = entry?.path();
        let Some(file) = path.file_stem().filter(|_| path.is_file()) else { continue };
        let file = file.to_string_lossy();
        let source = fs::read_to_string(&path)?;
        if ["width", "mod"].contains(&&*file) {
            continue;
        }
        // The library's traits all have such a name.
        let items = source
            .split("\n}\n")
            .flat_map(|item| item.split(" {}\n"))
            .filter(|item| item.contains("Methods") || item.contains("$methods"));
        let mut names: Vec<_> = items.flat_map(|item| names_after("fn ", item)).collect();
        match &*file {
            "functions" | "sources" => names.extend(names_after("pub fn ", &source)),
            "float" => names.extend(maths_functions(&source)),
            _ => {}
        }
        found.extend(names.into_iter().map(|name| (file.to_string(), name.to_string())));
    }
    found.sort();
    Ok(found)
}

/// Names that are hidden, or that a macro fills in, are left out.
fn names_after<'a>(keyword: &str, source: &'a str) -> Vec<&'a str> {
    let rests = source.split(keyword).skip(1);
    let names = rests.filter_map(|rest| rest.split(|it: char| !it.is_alphanumeric() && it != '_').next());
    names.filter(|name| !name.is_empty() && !name.contains("__")).collect()
}

/// These are a list of words in a macro's call.
fn maths_functions(source: &str) -> impl Iterator<Item = &str> {
    let (_, rest) = source.rsplit_once("$maths,").expect("float.rs lists its functions after `$maths,`");
    rest.split_whitespace().scan(false, |has_ended, word| {
        let name = (!*has_ended).then(|| word.trim_end_matches(");"));
        *has_ended = word.ends_with(");");
        name
    })
}
