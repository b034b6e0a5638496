//! The flags that say how a file of clusters is laid out.

use serde::{Deserialize, Serialize};

/// What a column can mean.
pub const ROLES: [&str; 11] =
    ["hit_id", "sector", "row", "x", "y", "z", "time", "charge", "event", "run", "bz_kg"];

#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
#[command(next_help_heading = "Input")]
#[serde(default)]
pub struct Layout {
    /// Take a column from one with another name, as in x=pos_x,y=pos_y; time= leaves it out
    #[arg(long = "column", visible_alias = "columns", value_name = "NAME=OTHER", value_delimiter = ',',
        value_parser = mapping)]
    columns: Vec<(String, String)>,
    /// The unit of x, y and z [default: that in their headings, or cm]
    #[arg(long, value_name = "UNIT")]
    pub length_unit: Option<LengthUnit>,
    /// The unit of time [default: that in its heading, or us]
    #[arg(long, value_name = "UNIT")]
    pub time_unit: Option<TimeUnit>,
    /// x and y are in the global frame, though there is a sector column
    #[arg(long)]
    pub global: bool,
    /// The tree of a ROOT file [default: its only one, or the one called clusters or hits]
    #[arg(long, value_name = "NAME")]
    pub tree: Option<String>,
}

impl Layout {
    /// What the flags call a column, if they mention it. Empty means that it is left out, as it also is if
    /// its heading is put to another use.
    pub fn mapped(&self, role: &str) -> Option<&str> {
        let own = self.columns.iter().rfind(|(own, _)| own == role);
        own.map(|(_, heading)| heading.as_str()).or(self.is_taken(role).then_some(""))
    }

    /// Whether the flags put a heading to some use.
    pub fn is_taken(&self, heading: &str) -> bool {
        self.columns.iter().any(|(_, own)| own.eq_ignore_ascii_case(heading))
    }
}

fn mapping(text: &str) -> Result<(String, String), String> {
    let parts =
        text.split_once('=').map(|(role, heading)| (role.trim().to_lowercase(), heading.trim().into()));
    (parts.filter(|(role, _)| ROLES.contains(&role.as_str())))
        .ok_or_else(|| format!("it must be NAME=OTHER, where NAME is one of {}", ROLES.join(", ")))
}

pub trait Unit: Copy + PartialEq + clap::ValueEnum {
    const FLAG: &str;

    /// How many make up the tracker's unit.
    fn per_standard(self) -> f64;

    fn symbol(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LengthUnit {
    Cm,
    Mm,
    M,
    #[value(aliases = ["µm", "μm"])]
    Um,
}

impl Unit for LengthUnit {
    const FLAG: &str = "--length-unit";

    fn per_standard(self) -> f64 {
        match self {
            Self::Cm => 1.0,
            Self::Mm => 10.0,
            Self::M => 0.01,
            Self::Um => 1e4,
        }
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TimeUnit {
    #[value(aliases = ["µs", "μs"])]
    Us,
    Ns,
    Ms,
    S,
}

impl Unit for TimeUnit {
    const FLAG: &str = "--time-unit";

    fn per_standard(self) -> f64 {
        match self {
            Self::Us => 1.0,
            Self::Ns => 1e3,
            Self::Ms => 1e-3,
            Self::S => 1e-6,
        }
    }
}
