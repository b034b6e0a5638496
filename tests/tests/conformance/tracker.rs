//! The tracker, as a large program that uses much of the language at once.

use isokern::Device;
use isokern_tpc::simulation::{self, System};
use isokern_tpc::{Clusters, Geometry, Settings, Tracker};

use crate::device;

#[test]
fn every_kernel_of_the_tracker_compiles() {
    device().compile(&isokern_tpc::entries()).unwrap();
}

#[test]
fn the_tracks_are_those_of_the_cpu() {
    let geometry = Geometry::run3();
    let event =
        simulation::simulate(&simulation::Settings::new(System::LeadLead { centrality_percent: 75.0 }));
    let tracks_on = |device: &Device| {
        let clusters = Clusters::new(device, &geometry, &event.clusters).unwrap();
        let mut tracker = Tracker::new(device, &geometry, 5.0, &Settings::new(&geometry)).unwrap();
        tracker.run(&clusters).unwrap().clone()
    };
    let expected = tracks_on(&Device::open("cpu").unwrap());
    assert!(expected.len() > 20);
    assert!(tracks_on(device()) == expected);
}
