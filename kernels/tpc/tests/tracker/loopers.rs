//! The legs of curling particles, and labels.

use std::collections::HashMap;

use isokern_tpc::Role;
use isokern_tpc::simulation::{Source, Species, simulate, simulate_particles};

use crate::{Setup, collision, particle};

#[test]
fn the_legs_of_a_looper_are_joined_in_the_order_of_its_flight() {
    for (charge, eta) in [(1, 0.2), (-1, -0.15)] {
        let event = simulate_particles(
            &collision(1).noise(0.0).material(false),
            &[Source::new(Species::Pion, charge, 0.14, 1.0, eta)],
        );
        let tracks = Setup::usual().run(&event.clusters);
        let mut legs: Vec<_> = tracks.iter().map(|(track, _)| *track).collect();
        let first = legs.iter().position(|track| track.leg == 0).unwrap() as u32;
        legs.sort_by(|a, b| a.z.abs().total_cmp(&b.z.abs()));
        assert!(legs.len() >= 3);
        for (number, leg) in (0..).zip(&legs) {
            assert_eq!(
                (leg.is_looper, leg.first_leg, leg.leg, leg.is_inward),
                (true, first, number, number % 2 == 1)
            );
            assert!(
                leg.q_over_pt.unwrap() * f32::from(charge) > 6.0 && f64::from(leg.eta()) * eta > 0.0,
                "{leg:?}"
            );
        }
    }
}

#[test]
fn in_a_collision_most_further_legs_are_joined_to_their_own_particle() {
    let event = simulate(&collision(1).collisions(3));
    let tracks = Setup::usual().run(&event.clusters);
    let owners: Vec<_> = tracks.iter().map(|(_, hit_ids)| particle(&event, hit_ids)).collect();
    let further = (0..owners.len()).filter(|&index| owners[..index].contains(&owners[index])).count();
    let later = tracks.iter().zip(&owners).filter(|((track, _), _)| track.leg > 0);
    let (right, wrong): (Vec<_>, Vec<_>) =
        later.partition(|((track, _), owner)| owners[track.first_leg as usize] == **owner);
    let (right, wrong) = (right.len(), wrong.len());
    assert!(
        further > 100 && 10 * right > 7 * further && 30 * wrong < right,
        "{right} and {wrong} of {further}"
    );
}

#[test]
fn labels_add_clusters_to_the_same_tracks() {
    let event = simulate(&collision(2));
    let (plain, tracks) = (
        Setup::usual().run(&event.clusters),
        Setup::usual().with(|s| s.labels.enabled = true).run(&event.clusters),
    );
    assert!(plain.labels().is_empty() && plain.iter().eq(tracks.iter()));
    assert!(tracks.labels().is_sorted_by(|a, b| a.hit_id < b.hit_id));

    let with_role = |role| tracks.labels().iter().filter(move |label| label.role == role);
    let fitted: HashMap<_, _> = (0..)
        .zip(tracks.iter())
        .flat_map(|(track, (_, ids))| ids.iter().map(move |&id| (id, track)))
        .collect();
    assert_eq!(
        with_role(Role::Fitted).map(|label| (label.hit_id, label.track)).collect::<HashMap<_, _>>(),
        fitted
    );

    let owners: Vec<_> = tracks.iter().map(|(_, hit_ids)| particle(&event, hit_ids)).collect();
    for role in [Role::Attached, Role::Arc] {
        let own = with_role(role)
            .filter(|label| particle(&event, &[label.hit_id]) == owners[label.track as usize])
            .count();
        assert!(
            own > 30 && 10 * own > 8 * with_role(role).count(),
            "{role:?}: {own} of {}",
            with_role(role).count()
        );
    }
}
