//! `cargo xtask package`: packages the crates, and uses them from outside the checkout as a stranger would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::workspace::{capture, cargo, execute, root};

#[derive(clap::Args)]
pub struct Arguments {
    /// Only make the packages and check their files, which compiles nothing
    #[arg(long)]
    quick: bool,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    /// Absent unless it is forbidden.
    publish: Option<Vec<String>>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    // A fresh folder each time, because cargo would otherwise reuse its copy of an older package of the same version.
    let folder = tempfile::tempdir()?;
    let scratch = Scratch(folder.path());
    let packages = scratch.package(!arguments.quick)?;
    if arguments.quick {
        println!("The {} packages have the files that they need.", packages.len());
        return Ok(());
    }

    let patches =
        packages.iter().map(|(name, folder)| format!("{name}.path = {folder:?}\n")).collect::<String>();
    let version = env!("CARGO_PKG_VERSION");
    scratch.run_readme("from-packages", &format!("isokern = \"{version}\"\n[patch.crates-io]\n{patches}"))?;

    let repository = scratch.0.join("isokern.git");
    execute(Command::new("git").args(["clone", "--quiet", "--bare"]).args([root(), &repository]))?;
    let url = format!("file://{}", repository.display());
    scratch.run_readme("from-git", &format!("isokern.git = {url:?}"))?;
    scratch.install_and_run(&url)?;
    println!("The {} packages build, and so does the last commit from a git URL.", packages.len());
    Ok(())
}

/// A folder outside the checkout, with one target folder for all the builds.
struct Scratch<'a>(&'a Path);

impl Scratch<'_> {
    fn cargo(&self) -> Command {
        let mut command = cargo();
        command
            .current_dir(self.0)
            .env("CARGO_TARGET_DIR", self.0.join("target"))
            .env("CARGO_INCREMENTAL", "0");
        command.env("CARGO_PROFILE_DEV_OPT_LEVEL", "0").env("CARGO_PROFILE_DEV_DEBUG", "false");
        command
    }

    /// Gives the name of each published crate, and the folder that it was unpacked to.
    fn package(&self, builds: bool) -> Result<Vec<(String, PathBuf)>> {
        let json = capture(cargo().args(["metadata", "--format-version=1", "--no-deps"]))?;
        let mut packages = serde_json::from_str::<Metadata>(&json)?.packages;
        packages.retain(|package| package.publish.is_none());

        let mut command = self.cargo();
        command
            .current_dir(root())
            .args(["package", "--allow-dirty"])
            .args((!builds).then_some("--no-verify"));
        execute(command.args(packages.iter().flat_map(|package| ["--package", &package.name])))?;

        let unpack = |Package { name, version, .. }| {
            let archive = format!("target/package/{name}-{version}.crate");
            execute(Command::new("tar").current_dir(self.0).args(["-xzf", &archive]))?;
            let folder = self.0.join(format!("{name}-{version}"));
            check_files(&folder).with_context(|| format!("the package {name} is not whole"))?;
            Ok((name, folder))
        };
        packages.into_iter().map(unpack).collect()
    }

    /// Runs the README's first program, in a new crate with these dependencies.
    fn run_readme(&self, name: &str, dependencies: &str) -> Result<()> {
        let readme = fs::read_to_string(root().join("README.md"))?;
        let program = readme.split_once("```rust\n").and_then(|(_, rest)| rest.split_once("```"));
        let folder = self.0.join(name);
        fs::create_dir_all(folder.join("src"))?;
        fs::write(folder.join("src/main.rs"), program.context("the README has no program")?.0)?;
        let manifest =
            format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n[dependencies]\n{dependencies}");
        fs::write(folder.join("Cargo.toml"), manifest)?;
        execute(self.cargo().current_dir(folder).arg("run"))
    }

    fn install_and_run(&self, url: &str) -> Result<()> {
        execute(self.cargo().args(["install", "--debug", "--root", ".", "--git", url, "isotrack"]))?;
        let commands = [
            "simulate --system pp --out event",
            "reconstruct event/hits.csv --out tracks",
            "report tracks --truth event",
        ];
        commands.iter().try_for_each(|arguments| {
            execute(Command::new(self.0.join("bin/isotrack")).current_dir(self.0).args(arguments.split(' ')))
        })
    }
}

fn check_files(package: &Path) -> Result<()> {
    for name in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
        let is_copy = fs::read(package.join(name)).ok() == Some(fs::read(root().join(name))?);
        ensure!(is_copy, "it lacks the workspace's {name}");
    }
    check_includes(&package.join("src"))
}

fn check_includes(folder: &Path) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            check_includes(&path)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            for name in includes(&fs::read_to_string(&path)?) {
                ensure!(folder.join(name).exists(), "it lacks {name}, which {} includes", path.display());
            }
        }
    }
    Ok(())
}

/// The files that a source includes, apart from the pages of the manual that only doc tests do.
fn includes(source: &str) -> impl Iterator<Item = &str> {
    let built = source.split(';').filter(|item| !item.contains("#[cfg(doctest)]"));
    built.flat_map(|item| item.split("include_str!(\"").skip(1)).filter_map(|rest| rest.split('"').next())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_build_includes_counts() {
        let source = r#"
            #![doc = include_str!("../a.md")]
            mod first;
            #[cfg(doctest)]
            #[doc = include_str!("../b.md")]
            struct Manual;
            const PARTS: [&str; 2] = [include_str!("c.js"), include_str!("d.js")];"#;
        assert_eq!(includes(source).collect::<Vec<_>>(), ["../a.md", "c.js", "d.js"]);
    }
}
