//! The name of a column, however it is spelled.

pub struct Heading {
    /// As the file has it.
    pub text: String,
    /// In lower case, with nothing between words.
    pub(super) key: String,
    /// Whether a member of an object, such as `hits.x`, also goes by its own name.
    pub(super) is_shortened: bool,
    /// What follows the name in brackets, as in `x [mm]`.
    pub unit: Option<String>,
}

impl Heading {
    pub fn new(text: &str) -> Self {
        let text = text.trim();
        let bracketed = text.strip_suffix([')', ']']).and_then(|rest| rest.rsplit_once(['(', '[']));
        // A number in brackets is an index, and so a part of the name.
        let (name, unit) = bracketed.filter(|(_, unit)| unit.starts_with(char::is_alphabetic)).unzip();
        Self {
            text: text.into(),
            key: name.unwrap_or(text).to_lowercase().replace([' ', '-', '_'], ""),
            is_shortened: false,
            unit: unit.map(|unit| unit.trim().to_lowercase()),
        }
    }

    pub fn is(&self, other: &Self) -> bool {
        self.key == other.key || (self.is_shortened && self.object_and_member().1 == other.key)
    }

    /// The object ends in a dot, or is empty.
    pub(super) fn object_and_member(&self) -> (&str, &str) {
        self.key.split_at(self.key.rfind('.').map_or(0, |dot| dot + 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_word_breaks_and_units_are_not_part_of_a_name() {
        assert!(["Hit ID", "hit-id", "HitId"].iter().all(|it| Heading::new(it).is(&Heading::new("hit_id"))));
        let x = Heading::new("X [mm]");
        assert!(x.is(&Heading::new("x")) && x.unit.as_deref() == Some("mm"));
        assert!(!Heading::new("position[0]").is(&Heading::new("position[1]")));
    }
}
