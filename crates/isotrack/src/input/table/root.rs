//! A table in a ROOT tree, which has an entry for each row or an array of rows in each entry.

use std::fs::File;
use std::io::Read;
use std::iter::repeat_n;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use oxyroot::{Branch, Named, ReaderTree, RootFile, Slice, UnmarshalerInto};

use super::values::{Data, Loaded, Values, check_rows};
use super::{Column, Heading};
use crate::guard::guarded;
use crate::input::contents::OnDisk;

const UNREADABLE: &str = "the ROOT data are damaged, or of a kind that cannot be read";
/// In a file's compression setting, these are the hundreds for zstd.
const ZSTD: i64 = 5;

pub struct Root {
    tree: ReaderTree,
    _file: OnDisk,
}

/// A branch's values, and how many each entry has if they are arrays.
type Flattened = (Data, Option<Vec<usize>>);

impl Root {
    pub fn open(file: OnDisk, wanted: Option<&str>) -> Result<(Self, Vec<Heading>)> {
        check_root_header(&file.path)?;
        let mut source = guarded(|| Ok(RootFile::open(&file.path)?)).context(UNREADABLE)?;
        let name = choose_tree(&source, wanted)?;
        let tree = guarded(|| Ok(source.get_tree(&name)?)).context(UNREADABLE)?;
        check_rows(tree.entries() as u64)?;
        let table = Self { tree, _file: file };
        let headings = table.branches().iter().map(|branch| Heading::new(branch.name())).collect();
        Ok((table, headings))
    }

    fn branches(&self) -> Vec<&Branch> {
        self.tree.branches_r().into_iter().filter(|branch| branch.branches().next().is_none()).collect()
    }

    pub fn has_arrays(&self, column: Column) -> bool {
        let kind = guarded(|| Ok(self.branches()[column.index].item_type_name()));
        kind.is_ok_and(|kind| kind.ends_with("[]") || kind.starts_with("vector<"))
    }

    /// A column beyond the last branch counts the entries.
    pub fn load(&self, columns: &[Column]) -> Result<Loaded> {
        let (branches, entries) = (self.branches(), self.tree.entries() as usize);
        let load = |column: &Column| match branches.get(column.index) {
            Some(branch) => load_branch(branch).with_context(|| format!("branch {}", branch.name())),
            None => Ok((Data::Unsigned((0..entries as u64).collect()), None)),
        };
        let all = columns.iter().map(load).collect::<Result<Vec<_>>>()?;
        let lengths = all.iter().find_map(|(_, lengths)| lengths.clone());
        let mut loaded = Loaded::default();
        for (column, (data, own)) in columns.iter().zip(all) {
            let mut values = Values { data, indices: None };
            let found = own.as_ref().map_or(values.len(), Vec::len);
            ensure!(found == entries, "{UNREADABLE}: {} has {found} of {entries} entries", column.name);
            if own.is_some() {
                ensure!(own == lengths, "the arrays of {} differ in length from the others", column.name);
            } else if let Some(lengths) = &lengths {
                // A single value holds for each row of its entry.
                values.indices =
                    Some((0..).zip(lengths).flat_map(|(entry, &rows)| repeat_n(entry, rows)).collect());
            }
            loaded.insert(column.index, values)?;
        }
        Ok(loaded)
    }
}

/// Checks that a ROOT file is as long as its header says, and that its codec is known.
pub fn check_root_header(path: &Path) -> Result<()> {
    let (mut file, mut header) = (File::open(path)?, [0; 64]);
    file.read_exact(&mut header).ok().context("the file is truncated: it lacks ROOT's header")?;
    let number =
        |at: usize, size: usize| header[at..at + size].iter().fold(0, |sum, &it| sum << 8 | i64::from(it));
    // The version also tells whether offsets have 64 bits.
    let (end, compression) = if number(4, 4) >= 1_000_000 {
        (number(12, 8), number(41, 4))
    } else {
        (number(12, 4), number(33, 4))
    };
    let length = file.metadata()?.len();
    ensure!(length >= end as u64, "the file is truncated: it has {length} of its {end} bytes");
    ensure!(
        compression / 100 != ZSTD || compression % 100 == 0,
        "the file is compressed with zstd: write it with zlib, lzma or lz4, as `hadd -f101 NEW OLD` does"
    );
    Ok(())
}

fn choose_tree(file: &RootFile, wanted: Option<&str>) -> Result<String> {
    let keys = file.keys();
    let mut trees = Vec::from_iter(keys.iter().filter(|key| key.class_name() == "TTree").map(Named::name));
    trees.sort_unstable();
    trees.dedup();
    let usual = trees.iter().find(|name| ["clusters", "hits"].contains(&name.to_lowercase().as_str()));
    match (wanted, trees.as_slice(), usual) {
        (_, [], _) => {
            let held = Vec::from_iter(
                keys.iter().take(5).map(|key| format!("{} ({})", key.name(), key.class_name())),
            );
            let held = if held.is_empty() { "nothing".into() } else { held.join(", ") };
            bail!("the clusters must be in a TTree at the top of the file, but it holds {held}")
        }
        (Some(name), ..) if trees.contains(&name) => Ok(name.into()),
        (Some(name), ..) => bail!("there is no tree \"{name}\", only {}", trees.join(", ")),
        (None, [name], _) | (None, _, Some(name)) => Ok((*name).into()),
        _ => bail!("the file has the trees {}: choose one with --tree", trees.join(", ")),
    }
}

fn load_branch(branch: &Branch) -> Result<Flattened> {
    // The library puts such a basket's entries first, though they are the last, and so would misalign the columns.
    ensure!(
        !format!("{branch:?}").contains(" baskets: [Basket"),
        "its last entries were never flushed: copy the file with `hadd -O NEW OLD`"
    );
    let kind = guarded(|| Ok(branch.item_type_name())).context(UNREADABLE)?;
    let element = kind.strip_prefix("vector<").and_then(|rest| rest.strip_suffix('>'));
    match element.or(kind.strip_suffix("[]")).unwrap_or(&kind) {
        "float" => read::<f32, _>(branch, &kind, Data::Real),
        "double" => read::<f64, _>(branch, &kind, Data::Real),
        "bool" => read::<bool, _>(branch, &kind, Data::Signed),
        "int8_t" => read::<i8, _>(branch, &kind, Data::Signed),
        "int16_t" => read::<i16, _>(branch, &kind, Data::Signed),
        "int32_t" => read::<i32, _>(branch, &kind, Data::Signed),
        "int64_t" => read::<i64, _>(branch, &kind, Data::Signed),
        "uint8_t" => read::<u8, _>(branch, &kind, Data::Unsigned),
        "uint16_t" => read::<u16, _>(branch, &kind, Data::Unsigned),
        "uint32_t" => read::<u32, _>(branch, &kind, Data::Unsigned),
        "uint64_t" => read::<u64, _>(branch, &kind, Data::Unsigned),
        "char*" | "string" | "TString" => read::<String, _>(branch, &kind, Data::Text),
        _ => bail!("it has the type {kind}, but must hold numbers, or arrays of them that vary in length"),
    }
}

fn read<T, V>(branch: &Branch, kind: &str, wrap: fn(Vec<V>) -> Data) -> Result<Flattened>
where
    T: UnmarshalerInto<Item = T> + Into<V> + std::fmt::Debug + Default,
{
    let flatten = |arrays: &mut dyn Iterator<Item = Vec<T>>| {
        let (mut values, mut lengths) = (Vec::new(), Vec::new());
        for array in arrays {
            lengths.push(array.len());
            values.extend(array.into_iter().map(T::into));
            check_rows(values.len() as u64)?;
        }
        Ok((wrap(values), Some(lengths)))
    };
    guarded(|| {
        Ok(if kind.ends_with("[]") {
            flatten(&mut branch.as_iter_unchecked::<Slice<T>>().map(Slice::into_vec))
        } else if kind.starts_with("vector<") {
            flatten(&mut branch.as_iter_unchecked::<Vec<T>>())
        } else {
            Ok((wrap(branch.as_iter_unchecked::<T>().map(T::into).collect()), None))
        })
    })
    .context(
        "it is damaged, or has a compressed basket of over 16 MiB, which must be split or left uncompressed",
    )?
}
