//! The HIP backend with the real ROCm and no device. `cargo xtask validate` fetches ROCm and runs these.

mod machine_code;

use isokern::Device;
use isokern_gpu::Compiler;
use isokern_hip::Hiprtc;

#[test]
#[ignore = "needs ROCm"]
fn without_a_device_hip_says_so_and_auto_moves_on() {
    let error = Device::open("hip").unwrap_err().to_string();
    assert!(error.contains("ROCm is installed, but found no AMD GPU. Check the amdgpu driver"), "{error}");
    let chosen = Device::open("auto").unwrap();
    assert_ne!(chosen.info().backend, "hip");
    assert!(chosen.info().is_gpu || chosen.choice().contains("found no AMD GPU"), "{}", chosen.choice());
}

#[test]
#[ignore = "needs ROCm"]
fn an_architecture_that_hiprtc_lacks_is_an_error_and_no_crash() {
    let refusal = |target| Hiprtc::new(target).err().expect(target).to_string();
    for unknown in ["gfx999", "gfx9", "sm_90", ""] {
        assert!(refusal(unknown).contains("cannot compile for"), "{}", refusal(unknown));
    }
    assert!(refusal("gfx803").contains("Choose a newer GPU"));
    let identity = |target| Hiprtc::new(target).unwrap().identity();
    assert_eq!(identity("gfx90a:sramecc+:xnack-"), identity("gfx90a"));
}

#[test]
#[ignore = "needs ROCm"]
fn a_failed_compile_gives_the_compilers_complaint() {
    let complaint = Hiprtc::new("gfx90a").unwrap().compile("int x = nowhere;").unwrap_err();
    assert!(complaint.contains("undeclared identifier 'nowhere'"), "{complaint}");
}
