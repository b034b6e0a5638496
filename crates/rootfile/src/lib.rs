//! Reads the columns of `TTree`s and `RNTuple`s in the files of CERN's ROOT.
//!
//! ```
//! use isokern_rootfile::{RootFile, Values};
//!
//! let file = RootFile::open("tests/files/trees-6.40.root")?;
//! let table = file.table("outer/inner/floats")?;
//! let x = table.columns().iter().position(|column| column.name == "x").unwrap();
//! let Values::Real(x) = table.read(x, 1_000_000)?.values else { panic!("x holds floats") };
//! assert_eq!(x[0], -49.75);
//! # Ok::<(), isokern_rootfile::Error>(())
//! ```
//!
//! A ROOT file describes the classes that it holds, `TTree` and `TBranch` among them. Objects are read by those
//! descriptions, so a new version of a class needs no change here. `RNTuple`s follow version 1 of their specification.
//!
//! # What is a column
//!
//! Each number or string in an entry is one, however deep in objects it lies, and whether or not these were split. It
//! may lie in one list, such as a counted array, a `std::vector`, an `RVec` or a split `TClonesArray`, and may itself
//! be an array of fixed size.
//!
//! Anything else is listed too, but reading it gives [`Error::Unsupported`]: lists within lists, maps, variants,
//! pointers, absent optional values, and classes that stream themselves. That does not affect other columns.
//!
//! # Limits
//!
//! | What | Limit |
//! |---|---|
//! | A record, basket or page | 1 GiB, as in ROOT |
//! | The values of a column | as given to [`Table::read`] |
//! | Keys in a file | 1,048,576 |
//! | Columns in a table | 65,536 |
//! | The name of a column, or the path of a key | 1,024 bytes |
//! | Objects within objects | 128 deep |
//!
//! Sizes in a file are checked before memory is taken for them, and a column that does not fit is
//! [`Error::OutOfMemory`]. Damage gives an error, not a panic. Every checksum is verified, but a tree has none for
//! baskets that are uncompressed or in zstd, so a changed value there cannot be noticed.

#![forbid(unsafe_code)]

mod codec;
mod column;
mod cursor;
mod directory;
mod error;
#[cfg(test)]
mod fuzz;
mod ntuple;
mod object;
mod source;
mod tree;

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;
use std::sync::{Arc, OnceLock};

pub use self::column::{Array, Column, Values};
use self::directory::Header;
pub use self::directory::Key;
use self::error::unsupported;
pub use self::error::{Error, Result};
use self::ntuple::Ntuple;
use self::object::Classes;
use self::source::Source;
use self::tree::Tree;

const MAX_RECORD_BYTES: usize = 1 << 30;
const MAX_KEYS: usize = 1 << 20;
const MAX_COLUMNS: usize = 1 << 16;
const MAX_NAME_BYTES: usize = 1 << 10;
const MAX_DEPTH: usize = 128;

/// An open file. Threads may share it.
pub struct RootFile {
    source: Arc<Source>,
    header: Header,
    keys: Vec<Key>,
    /// Only trees need these.
    classes: OnceLock<Result<Arc<Classes>>>,
}

impl RootFile {
    /// Opens a file, checks that it is whole, and lists its keys.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(File::open(path)?)
    }

    /// The same for bytes from anywhere.
    pub fn new(bytes: impl Read + Seek + Send + 'static) -> Result<Self> {
        let source = Source::new(bytes)?;
        let header = Header::read(&source)?;
        let keys = directory::list(&source, &header)?;
        Ok(Self { source: Arc::new(source), header, keys, classes: OnceLock::new() })
    }

    /// The newest cycle of each object in every directory, in the order of their paths.
    pub fn keys(&self) -> &[Key] {
        &self.keys
    }

    /// The tree or `RNTuple` with a path such as `Event0000/Clusters`.
    pub fn table(&self, path: &str) -> Result<Table> {
        let found = self.keys.binary_search_by(|key| key.path.as_str().cmp(path));
        let key = &self.keys[found.map_err(|_| Error::NotFound(path.into()))?];
        if !key.is_table() {
            return Err(unsupported!("a {} as a table", key.class));
        }
        let record = self.source.record(key.offset)?;
        let (columns, body) = if key.is_tree() {
            let (tree, columns) = Tree::new(&record, &key.class, self.classes()?)?;
            (columns, Body::Tree(tree))
        } else {
            let (ntuple, columns) = Ntuple::new(&self.source, &record.bytes)?;
            (columns, Body::Ntuple(ntuple))
        };
        Ok(Table { source: self.source.clone(), columns, body })
    }

    fn classes(&self) -> Result<Arc<Classes>> {
        let read = || Classes::read(&self.source.record(self.header.classes)?).map(Arc::new);
        self.classes.get_or_init(read).clone()
    }
}

/// A tree or an `RNTuple`. Threads may read its columns at the same time.
pub struct Table {
    source: Arc<Source>,
    columns: Vec<Column>,
    body: Body,
}

enum Body {
    Tree(Tree),
    Ntuple(Ntuple),
}

impl Table {
    /// How many entries each column has.
    pub fn entries(&self) -> u64 {
        match &self.body {
            Body::Tree(tree) => tree.entries,
            Body::Ntuple(ntuple) => ntuple.entries,
        }
    }

    /// All columns, with those that cannot be read.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The whole column at an index of [`Self::columns`], unless it has more than `max_values` entries or values.
    pub fn read(&self, index: usize, max_values: usize) -> Result<Array> {
        column::check_count(self.entries(), max_values)?;
        let column = self.columns.get(index).ok_or_else(|| Error::NotFound(format!("column {index}")))?;
        match &self.body {
            Body::Tree(tree) => tree.read(&self.source, index, max_values),
            Body::Ntuple(ntuple) => ntuple.read(&self.source, index, max_values),
        }
        .and_then(|array| array.checked(column, self.entries()))
    }
}
