//! The tracker, as a large program that uses much of the language at once.

use isokern::Device;
use isokern_chain::{Chain, Config, Runner};
use isokern_tpc::simulation::{self, System};
use isokern_tpc::{Clusters, Geometry, Settings, Tracker, Tracks};

use crate::device;

fn tracks_on(device: &Device, config: &Config) -> Tracks {
    let geometry = Geometry::run3();
    let event =
        simulation::simulate(&simulation::Settings::new(System::LeadLead { centrality_percent: 75.0 }));
    let clusters = Clusters::new(device, &geometry, &event.clusters).unwrap();
    let settings = Settings::from_toml(&geometry, "labels.enabled = true\nresiduals = true").unwrap();
    let tracker = Tracker::new(&geometry, 5.0, &settings).unwrap();
    Runner::new(tracker, device, config).unwrap().run(&clusters).unwrap().output
}

#[test]
fn the_tracks_are_those_of_the_cpu() {
    let expected = tracks_on(&Device::open("cpu").unwrap(), &Config::new());
    assert!(expected.len() > 20);
    assert!(tracks_on(device(), &Config::new().streams(2)) == expected);
}

/// A kernel with a fixed shape would give the same tracks, only more slowly.
#[test]
fn each_kernel_leaves_its_shape_to_the_device() {
    let geometry = Geometry::run3();
    let settings = Settings::from_toml(&geometry, "labels.enabled = true\nresiduals = true").unwrap();
    for kernel in Tracker::new(&geometry, 5.0, &settings).unwrap().kernels() {
        let leeway = kernel.leeway().unwrap();
        assert!(leeway.block_size && leeway.block_count, "{kernel:?}");
    }
}
