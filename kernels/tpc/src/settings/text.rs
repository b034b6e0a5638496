//! Settings as TOML.

use toml::{Table, Value};

use super::check_settings;
use crate::{Error, Geometry, Result, Settings};

impl Settings {
    /// The geometry's defaults, with whatever the text sets in their place.
    ///
    /// A list of `rounds` replaces the default one. A round's missing keys come from the default round in its
    /// place, or else from the last.
    ///
    /// ```
    /// # use isokern_tpc::{Geometry, Settings};
    /// let settings = Settings::from_toml(&Geometry::run3(), "tracks.min_clusters = 40")?;
    /// assert_eq!(settings.tracks.min_clusters, 40);
    /// # Ok::<(), isokern_tpc::Error>(())
    /// ```
    pub fn from_toml(geometry: &Geometry, text: &str) -> Result<Self> {
        let bad = |error: toml::de::Error| Error::SettingsText(error.to_string().trim_end().into());
        let given: Table = text.trim_start_matches('\u{feff}').parse().map_err(bad)?;
        let defaults = Value::Table(Self::new(geometry).to_toml().parse().map_err(bad)?);
        let mut names = Vec::new();
        list_names(&defaults, "", &mut names);
        let settings = overlay(&defaults, Value::Table(given), "", &names)?.try_into().map_err(bad)?;
        check_settings(&settings, geometry).map(|()| settings)
    }

    /// Every setting, as [`from_toml`](Self::from_toml) reads it.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("settings are tables of numbers")
    }
}

fn join(path: &str, key: &str) -> String {
    if path.is_empty() { key.into() } else { format!("{path}.{key}") }
}

fn list_names(value: &Value, path: &str, names: &mut Vec<String>) {
    match value {
        Value::Array(items) => list_names(&items[0], path, names),
        Value::Table(table) => {
            for (key, value) in table {
                names.push(join(path, key));
                list_names(value, &join(path, key), names);
            }
        }
        _ => {}
    }
}

fn overlay(default: &Value, given: Value, path: &str, names: &[String]) -> Result<Value> {
    match (default, given) {
        (Value::Table(defaults), Value::Table(given)) => {
            let mut table = defaults.clone();
            for (key, value) in given {
                let path = join(path, &key);
                let default = defaults.get(&key).ok_or_else(|| unknown(&path, &key, names))?;
                table.insert(key, overlay(default, value, &path, names)?);
            }
            Ok(Value::Table(table))
        }
        (Value::Array(defaults), Value::Array(given))
            if !defaults[0].is_table() && given.len() != defaults.len() =>
        {
            Err(Error::SettingsText(format!(
                "{path} has {} values, but it needs {}",
                given.len(),
                defaults.len()
            )))
        }
        (Value::Array(defaults), Value::Array(given)) => {
            let item = |(index, value): (usize, _)| {
                overlay(&defaults[index.min(defaults.len() - 1)], value, path, names)
            };
            given.into_iter().enumerate().map(item).collect::<Result<_>>().map(Value::Array)
        }
        (Value::Float(_), Value::Integer(number)) => Ok(Value::Float(number as f64)),
        (Value::Integer(_), Value::Float(number)) if number.fract() == 0.0 => {
            Ok(Value::Integer(number as i64))
        }
        (_, given) if default.same_type(&given) => Ok(given),
        (_, given) => Err(Error::SettingsText(format!(
            "{path} is {given}, but it must be of the type {}",
            default.type_str()
        ))),
    }
}

/// A key that is right but in the wrong table counts as nearer than a misspelt one.
fn unknown(path: &str, key: &str, names: &[String]) -> Error {
    let distance = |name: &&String| {
        let own_key = name.rsplit('.').next().unwrap_or_default();
        let whole = strsim::damerau_levenshtein(&path.to_lowercase(), name);
        (whole.min(strsim::damerau_levenshtein(&key.to_lowercase(), own_key)), whole)
    };
    let nearest = names.iter().min_by_key(distance).map_or("", String::as_str);
    Error::SettingsText(format!("there is no setting {path}; the nearest is {nearest}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_printed_settings_read_back_exactly() {
        let settings = Settings::new(&Geometry::run2());
        assert!(settings.to_toml().contains("floor_y_cm = 0.09\n"));
        assert_eq!(Settings::from_toml(&Geometry::run2(), &settings.to_toml()).unwrap(), settings);
    }

    #[test]
    fn only_what_is_given_changes() {
        let (geometry, text) =
            (Geometry::run3(), "following.max_chi2 = 30\r\n[[rounds]]\nmin_hits = 25.0\n[[rounds]]");
        let mut expected = Settings::new(&geometry);
        (expected.following.max_chi2, expected.rounds[0].min_hits) = (30.0, 25);
        expected.rounds.truncate(2);
        assert_eq!(Settings::from_toml(&geometry, text).unwrap(), expected);
    }

    #[test]
    fn a_mistake_is_named() {
        for (text, cause) in [
            (
                "[tracks]\nmin_cluster = 3",
                "there is no setting tracks.min_cluster; the nearest is tracks.min_clusters",
            ),
            ("min_clusters = 3", "the nearest is tracks.min_clusters"),
            ("[[rounds]]\nrowstep = 1", "the nearest is rounds.row_step"),
            ("[eror]", "the nearest is errors"),
            (
                "tracks.min_clusters = \"many\"",
                "tracks.min_clusters is \"many\", but it must be of the type integer",
            ),
            ("tracks.min_clusters = -1", "tracks.min_clusters"),
            ("tracks.min_clusters = 1", "must be from 3 to 152"),
            ("field.x = [1, 2]", "field.x has 2 values, but it needs 10"),
            ("field.z = [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]", "field.z has 11 values"),
            ("\n\nerrors.crowding = 0,5", "line 3"),
        ] {
            let message = Settings::from_toml(&Geometry::run3(), text).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
