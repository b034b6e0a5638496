//! Lets the members of the object that holds the table, such as `hits.x`, go by their own names.
//!
//! Those of other objects do not, as `track.charge` and `vertex.z` mean something else. Only the numbers of events and
//! runs mean the same wherever they are.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Heading;

const IDENTIFIERS: [&str; 3] = ["event", "evt", "run"];

pub fn shorten(headings: &mut [Heading], wanted: &[&str]) {
    let home = find_home(headings, wanted).unwrap_or_default();
    let may_shorten = |heading: &&mut Heading| {
        let (object, member) = heading.object_and_member();
        home.starts_with(object) || IDENTIFIERS.iter().any(|start| member.starts_with(start))
    };
    let mut namesakes = BTreeMap::<String, Vec<_>>::new();
    for heading in headings.iter_mut().filter(may_shorten) {
        namesakes.entry(heading.object_and_member().1.into()).or_default().push(heading);
    }
    // The outermost has the name. If there are two, asking for it is an error.
    for headings in namesakes.into_values() {
        let least = headings.iter().map(|heading| depth(&heading.key)).min();
        headings.into_iter().for_each(|heading| heading.is_shortened = Some(depth(&heading.key)) == least);
    }
}

fn depth(key: &str) -> usize {
    key.matches('.').count()
}

/// The one object that has most of the wanted columns, together with the objects round it.
fn find_home(headings: &[Heading], wanted: &[&str]) -> Option<String> {
    let wanted = Vec::from_iter(wanted.iter().map(|name| Heading::new(name).key));
    let mut objects = BTreeMap::<_, Vec<_>>::new();
    for (object, member) in headings.iter().map(Heading::object_and_member) {
        if wanted.iter().any(|key| key == member) {
            objects.entry(object).or_default().push(member);
        }
    }
    let merit = |object: &str| {
        let outer = object.match_indices('.').map(|(dot, _)| &object[..=dot]).chain([""]);
        let members = outer.filter_map(|object| objects.get(object)).flatten();
        let found = wanted.iter().filter(|key| members.clone().any(|member| member == key)).count();
        (found, Reverse(depth(object)))
    };
    let at_top = objects.get("").map_or(0, Vec::len);
    let candidates = objects.iter().filter(|(_, members)| members.len() >= at_top);
    let mut ranked = Vec::from_iter(candidates.map(|(&object, _)| (merit(object), object)));
    ranked.sort_unstable();
    let (best, home) = ranked.pop()?;
    ranked.last().is_none_or(|(second, _)| *second < best).then(|| home.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The headings that answer to a name.
    fn found(headings: &str, name: &str) -> String {
        let mut headings = Vec::from_iter(headings.split(' ').map(Heading::new));
        shorten(&mut headings, &["hit_id", "sector", "row", "x", "y", "z"]);
        headings.retain(|heading| heading.is(&Heading::new(name)));
        Vec::from_iter(headings.into_iter().map(|heading| heading.text)).join(" ")
    }

    #[test]
    fn only_the_clusters_own_members_lose_their_prefix() {
        let nested = "c.row c.charge c.at.x c.at.y c.at.z vertex.z track.charge info.event";
        assert_eq!(
            ["z", "charge", "event"].map(|name| found(nested, name)),
            ["c.at.z", "c.charge", "info.event"]
        );
        assert_eq!(found("hit_id sector row at.x at.y at.z", "x"), "at.x");
        assert_eq!(found("x y z true.x true.y true.z true.charge", "charge"), "");
        assert_eq!(found("x y z track.row track.charge", "charge"), "");
    }

    #[test]
    fn neither_of_two_like_objects_is_chosen() {
        assert_eq!(found("raw.x raw.y raw.z fit.x fit.y fit.z", "x"), "");
    }
}
