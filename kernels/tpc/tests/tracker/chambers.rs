//! Chambers other than ALICE's.

use isokern_tpc::Geometry;
use isokern_tpc::calibration::Calibration;
use isokern_tpc::quality::{Found, Lengths, score_simulated};
use isokern_tpc::simulation::{self, System, simulate};

use crate::{Setup, collision};

#[track_caller]
fn assert_reconstructed(setup: &Setup, simulation: simulation::Settings) {
    let event = simulate(&simulation.geometry(setup.geometry.clone()).bz_kg(setup.bz_kg));
    let found = Found::from(&setup.run(&event.clusters)).with_lengths(Lengths::of(&setup.geometry));
    let figures = score_simulated(&event.truth(), &found).unwrap();
    let context = format!("{}: {figures:?}", setup.geometry.toml());
    assert!(figures.findable > 100 && figures.efficiency.unwrap() > 0.99, "{context}");
    assert!(figures.clone_rate.unwrap() < 0.01 && figures.fake_rate.unwrap() < 0.01, "{context}");
    assert!(figures.pt_resolution.unwrap() < 0.02, "{context}");
}

#[test]
fn central_collisions_and_frames_are_reconstructed_in_star_and_sphenix() {
    for (name, bz_kg) in [("star", 5.0), ("sphenix", 14.0)] {
        let setup = Setup::new(name.parse().unwrap(), bz_kg);
        assert_reconstructed(&setup, simulation::Settings::new(System::LeadLead { centrality_percent: 2.5 }));
        assert_reconstructed(&setup, collision(2).collisions(3).rate_khz(100.0));
    }
}

#[test]
fn any_number_of_sectors_and_sides_on_planes_or_cylinders_will_do() {
    for (sides, sectors, shape) in
        [(1, 8, "planes"), (2, 32, "cylinders"), (1, 7, "cylinders"), (2, 21, "planes")]
    {
        let text = (Geometry::run3().toml().replace("planes", shape))
            .replace("sides = 2", &format!("sides = {sides}"))
            .replace("sectors_per_side = 18", &format!("sectors_per_side = {sectors}"))
            .replace("first_sector_deg = 10.0", "first_sector_deg = -100");
        let setup = Setup::new(Geometry::from_toml(&text).unwrap(), -5.0).with(|s| s.field.map = true);
        assert_reconstructed(&setup, collision(3).collisions(2).field_map(true));
    }
}

#[test]
fn a_calibration_applies_to_curved_rows() {
    let mut setup = Setup::new("sphenix".parse().unwrap(), 14.0);
    let mut event = simulate(&collision(4).geometry(setup.geometry.clone()).bz_kg(14.0));
    let clusters = |setup: &Setup, event: &simulation::Event| -> u32 {
        setup.run(&event.clusters).iter().filter(|it| it.0.clusters > 35).map(|it| it.0.clusters).sum()
    };
    let clean = clusters(&setup, &event);
    let is_moved = |cluster: &&mut isokern_tpc::Cluster| (16..32).contains(&cluster.row);
    event.clusters.iter_mut().filter(is_moved).for_each(|cluster| cluster.z += 3.0);
    assert!(clusters(&setup, &event) < clean / 2);
    let stacks = String::from_iter(
        (0..24).map(|sector| format!("[[stacks]]\nsector = {sector}\nstack = 1\nz_cm = 3\n")),
    );
    setup.calibration = Calibration::from_toml(&setup.geometry, &stacks).unwrap();
    assert!(clusters(&setup, &event).abs_diff(clean) < clean / 100);
}
