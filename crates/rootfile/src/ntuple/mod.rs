//! An `RNTuple`, as version 1 of ROOT's "RNTuple Binary Format Specification" lays it out.

mod clusters;
mod encoding;
mod envelope;
mod schema;

use self::clusters::{Cluster, read_page_list};
use self::encoding::Element;
use self::envelope::{Anchor, Contents, Link, check_features, record, records};
use self::schema::{Level, Plan, Schema};
use crate::codec;
use crate::column::{Array, Builder, Column, Scalar, check_count, push};
use crate::error::{Result, damaged, sound, unsupported};
use crate::source::Source;

pub struct Ntuple {
    pub entries: u64,
    anchor: Anchor,
    schema: Schema,
    clusters: Vec<Cluster>,
    plans: Vec<Result<Plan>>,
}

impl Ntuple {
    pub fn new(source: &Source, anchor: &[u8]) -> Result<(Self, Vec<Column>)> {
        let anchor = Anchor::read(anchor)?;
        let mut schema = Schema::default();

        let header = anchor.open(source, &anchor.header, Contents::Header)?;
        let mut cursor = header.payload()?;
        check_features(&mut cursor)?;
        let _name_description_and_writer = (cursor.string_le()?, cursor.string_le()?, cursor.string_le()?);
        schema.extend(&mut cursor)?;

        let footer = anchor.open(source, &anchor.footer, Contents::Footer)?;
        let mut cursor = footer.payload()?;
        check_features(&mut cursor)?;
        sound!(cursor.u64_le()? == header.checksum, "the footer belongs to another RNTuple");
        let mut extension = record(&mut cursor)?;
        if extension.remaining() > 0 {
            schema.extend(&mut extension)?;
        }
        let groups = records(&mut cursor, |group| {
            let _entries_and_clusters = (group.u64_le()?, group.u64_le()?, group.u32_le()?);
            Link::read(group)
        })?;

        let mut clusters = Vec::new();
        let mut entries = 0_u64;
        for link in groups {
            for cluster in read_page_list(&anchor.open(source, &link, Contents::PageList)?, header.checksum)?
            {
                sound!(cluster.first_entry == entries, "a cluster does not start at entry {entries}");
                entries = entries.saturating_add(cluster.entries);
                push(&mut clusters, cluster)?;
            }
        }
        let listing = schema.columns()?;
        Ok((Self { entries, anchor, schema, clusters, plans: listing.plans }, listing.columns))
    }

    pub fn read(&self, source: &Source, index: usize, max_values: usize) -> Result<Array> {
        let plan = self.plans[index].as_ref().map_err(Clone::clone)?;
        let is_list = plan.levels.iter().any(|level| matches!(level, Level::List(_)));
        let mut column = Builder::new(is_list, max_values);
        for cluster in &self.clusters {
            ClusterReader { ntuple: self, source, cluster, max_values }.read(plan, &mut column)?;
        }
        Ok(column.finish())
    }
}

struct ClusterReader<'a> {
    ntuple: &'a Ntuple,
    source: &'a Source,
    cluster: &'a Cluster,
    max_values: usize,
}

impl ClusterReader<'_> {
    fn read(&self, plan: &Plan, column: &mut Builder) -> Result<()> {
        let mut count = check_count(self.cluster.entries, self.max_values)?;
        for level in &plan.levels {
            match *level {
                Level::Fixed(width) => count = count.saturating_mul(width),
                Level::List(field) => {
                    count = self.lengths(field, count, |length| column.push_length(length))?
                }
                Level::Optional(field) => {
                    let check =
                        |length| (length == 1).then_some(()).ok_or_else(|| unsupported!("an absent value"));
                    self.lengths(field, count, check)?;
                }
            }
        }
        column.check_room(count)?;
        self.read_leaf(plan.leaf, count, column)
    }

    fn read_leaf(&self, field: usize, count: usize, column: &mut Builder) -> Result<()> {
        let schema = &self.ntuple.schema;
        let type_name = &schema.fields[field].type_name;
        match self.columns_of(field)[..] {
            [_, letters] if type_name == "std::string" => self.read_strings(field, letters, count, column),
            [_] if type_name.starts_with("ROOT::RNTupleCardinality<") => {
                self.lengths(field, count, |length| column.push(Scalar::Unsigned(length as u64))).map(drop)
            }
            [stored] if !self.holds_offsets(stored) => self.elements(stored, count, |value| match value {
                Scalar::Real(value) if type_name == "float" => {
                    column.push(Scalar::Real((value as f32).into()))
                }
                _ => column.push(value),
            }),
            _ => Err(unsupported!("the type {type_name}")),
        }
    }

    fn read_strings(&self, field: usize, letters: usize, count: usize, column: &mut Builder) -> Result<()> {
        let mut lengths = Vec::new();
        let total = self.lengths(field, count, |length| push(&mut lengths, length))?;
        let mut bytes = Vec::new();
        self.elements(letters, total, |letter| match letter {
            Scalar::Signed(letter) => push(&mut bytes, letter as u8),
            _ => Err(damaged!("a string does not hold letters")),
        })?;
        let mut rest = bytes.as_slice();
        for length in lengths {
            let (text, after) = rest.split_at(length);
            column.push(Scalar::Text(text))?;
            rest = after;
        }
        Ok(())
    }

    /// A field's stored columns, in the representation that this cluster uses.
    fn columns_of(&self, field: usize) -> Vec<usize> {
        let schema = &self.ntuple.schema;
        let all = schema.fields[field].columns.iter().copied();
        let is_used = |&index: &usize| match self.cluster.pages.get(index) {
            Some(pages) => pages.is_some(),
            None => schema.stored[index].first_element >= 0,
        };
        let used = all.clone().find(is_used).map(|index| schema.stored[index].representation);
        all.filter(|&index| Some(schema.stored[index].representation) == used).collect()
    }

    fn holds_offsets(&self, stored: usize) -> bool {
        self.ntuple.schema.stored[stored].encoding.as_ref().is_ok_and(|it| it.element == Element::Offset)
    }

    /// Visits the lengths of a field's `count` lists, and gives their sum.
    fn lengths(
        &self,
        field: usize,
        count: usize,
        mut visit: impl FnMut(usize) -> Result<()>,
    ) -> Result<usize> {
        let offsets = self.columns_of(field).first().copied().filter(|&stored| self.holds_offsets(stored));
        let mut previous = 0;
        self.elements(offsets.ok_or_else(|| damaged!("a list has no offsets"))?, count, |offset| {
            let end = offset.count()? as usize;
            visit(end.checked_sub(previous).ok_or_else(|| damaged!("a list ends before it starts"))?)?;
            previous = end;
            Ok(())
        })?;
        Ok(previous)
    }

    /// Visits exactly `count` elements of a stored column.
    fn elements(
        &self,
        index: usize,
        count: usize,
        mut visit: impl FnMut(Scalar) -> Result<()>,
    ) -> Result<()> {
        check_count(count as u64, self.max_values)?;
        let stored = &self.ntuple.schema.stored[index];
        let encoding = stored.encoding.clone()?;
        let pages = self.cluster.pages.get(index).and_then(Option::as_deref).unwrap_or_default();
        let written = pages.iter().fold(0, |sum, page| usize::saturating_add(sum, page.elements));
        let unwritten =
            count.checked_sub(written).filter(|&it| it as u64 <= stored.first_element.unsigned_abs());
        let unwritten = unwritten.ok_or_else(|| damaged!("a column has {written} of its {count} values"))?;
        (0..unwritten).try_for_each(|_| visit(encoding.zero()))?;
        for page in pages {
            let bytes = self.ntuple.anchor.fetch(self.source, page.locator, page.has_checksum)?;
            let bytes = codec::unpack(bytes, encoding.page_bytes(page.elements))?;
            encoding.decode(&bytes, page.elements).try_for_each(&mut visit)?;
        }
        Ok(())
    }
}
