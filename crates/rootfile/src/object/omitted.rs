//! Descriptions that the crate oxyroot leaves out of the files that it writes. A file's own take precedence.

use super::{Class, Kind, Member};

/// A class, its version, its base, and its members with their types.
type Outline = (&'static str, u32, &'static str, &'static str);

const OUTLINES: [Outline; 11] = [
    (
        "TLeaf",
        2,
        "TNamed",
        "int fLen,int fLenType,int fOffset,bool fIsRange,bool fIsUnsigned,TLeaf* fLeafCount",
    ),
    ("TLeafO", 1, "TLeaf", "bool fMinimum,bool fMaximum"),
    ("TLeafB", 1, "TLeaf", "char fMinimum,char fMaximum"),
    ("TLeafS", 1, "TLeaf", "short fMinimum,short fMaximum"),
    ("TLeafI", 1, "TLeaf", "int fMinimum,int fMaximum"),
    ("TLeafL", 1, "TLeaf", "long fMinimum,long fMaximum"),
    ("TLeafF", 1, "TLeaf", "float fMinimum,float fMaximum"),
    ("TLeafD", 1, "TLeaf", "double fMinimum,double fMaximum"),
    ("TLeafC", 1, "TLeaf", "int fMinimum,int fMaximum"),
    ("TLeafElement", 1, "TLeaf", "int fID,int fType"),
    (
        "TBranchElement",
        10,
        "TBranch",
        "TString fClassName,TString fParentName,TString fClonesName,unsigned fCheckSum,short fClassVersion,int fID,\
         int fType,int fStreamerType,int fMaximum,TBranchElement* fBranchCount,TBranchElement* fBranchCount2",
    ),
];

pub fn classes() -> impl Iterator<Item = (&'static str, Class)> {
    OUTLINES.into_iter().map(|(name, version, base, members)| {
        let base = Member { name: base.into(), kind: Kind::Base(base.into()) };
        let own = members.split(',').filter_map(|member| member.split_once(' ')).map(|(kind, name)| Member {
            name: name.into(),
            kind: if kind.ends_with('*') { Kind::Pointer(kind.into()) } else { Kind::of_name(kind) },
        });
        (name, Class { version, checksum: 0, members: [base].into_iter().chain(own).collect() })
    })
}
