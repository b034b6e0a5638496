//! Fast maths, a cap on registers, and the marks that lead from generated code to the Rust.

use isokern::prelude::*;
use isokern::{Error, Language, Options, Result};

use crate::device;

const RESULTS: usize = 8;

#[device]
fn mixture(x: f32) -> [f32; RESULTS] {
    let (sine, cosine) = x.sin_cos();
    [
        x * x - 0.01,
        1.0 / x,
        x.sqrt(),
        sine + cosine,
        x.exp(),
        x.ln_1p(),
        x.powf(1.5),
        (x as f64).atan2(2.0) as f32,
    ]
}

const BOUNDS_LINE: u32 = line!() + 10;

struct Mix<const FAST: bool>;

#[kernel]
impl<const FAST: bool> Kernel for Mix<FAST> {
    const FAST_MATHS: bool = FAST;

    fn thread(t: Thread, x: &[f32], results: Out<[f32; RESULTS]>) {
        for (i, result) in t.own(results) {
            *result = mixture(x[i]);
        }
    }
}

/// How many results differ from the host's. All are close to them, and a bad index is still caught.
fn differences<const FAST: bool>(device: &Device) -> Result<usize> {
    let inputs: Vec<_> = (1..300).map(|i| i as f32 / 100.0).collect();
    let (stream, x, mut results) = (device.stream()?, device.upload(&inputs)?, device.zeros(inputs.len())?);
    launch!(stream, Mix<FAST>, Grid::auto(), (&x, &mut results))?;
    let pairs = stream.download(&results)?.into_iter().flatten().zip(inputs.into_iter().flat_map(mixture));
    let close = |(got, exact): &(f32, f32)| {
        assert!((got - exact).abs() <= 1e-5 * exact.abs().max(1.0), "{got} {exact}")
    };
    let count = pairs.inspect(close).filter(|(got, exact)| got.to_bits() != exact.to_bits()).count();
    launch!(stream, Mix<FAST>, Grid::auto(), (x.slice(1..)?, &mut results))?;
    assert!(matches!(stream.wait(), Err(Error::Kernel(failure)) if failure.line == BOUNDS_LINE));
    Ok(count)
}

#[test]
fn only_fast_maths_changes_bits() -> Result<()> {
    let with = |options: Options| Device::open_with(&options);
    assert_eq!(differences::<false>(device())?, 0);
    assert_eq!(differences::<false>(&with(Options::new().line_info(true))?)?, 0);
    let (declared, everywhere) =
        (differences::<true>(device())?, differences::<false>(&with(Options::new().fast_maths(true))?)?);
    assert_eq!(declared, everywhere);
    match device().info().backend {
        "cuda" => assert_ne!(declared, 0),
        "hip" => {}
        _ => assert_eq!(declared, 0),
    }
    Ok(())
}

#[test]
fn the_source_marks_its_lines_of_rust() -> Result<()> {
    for language in [Language::Cuda, Language::Hip] {
        let source = isokern::source(&entry!(Mix<false>), language)?;
        let mark = format!("#line {BOUNDS_LINE} \"{}\"\n", file!().replace('\\', "/"));
        assert!(source.split(&mark).any(|after| after.trim_start().starts_with("ik_fail(")), "{source}");
    }
    Ok(())
}

#[test]
fn a_selector_names_its_arithmetic() {
    assert!(Device::open("cpu:maths=fast,lines=on").is_ok());
    assert!(
        Device::open("cpu:maths=loose").unwrap_err().to_string().contains("maths must be strict or fast")
    );
}

/// Needs far more than 32 registers.
#[device]
fn churn(seed: u64) -> u64 {
    let mut state: [u64; 40] = std::array::from_fn(|at| seed + at as u64);
    for _ in 0..seed % 5 {
        state = std::array::from_fn(|at| state[at].wrapping_mul(state[(at + 7) % 40] | 1).rotate_left(9));
    }
    state.into_iter().fold(0, |all, own| all ^ own)
}

struct Capped<const REGISTERS: usize>;

#[kernel]
impl<const REGISTERS: usize> Kernel for Capped<REGISTERS> {
    const BLOCK: BlockSize = BlockSize::preferred(64).at_most_registers(REGISTERS);

    fn thread(t: Thread, results: Out<u64>) {
        for (i, result) in t.own(results) {
            *result = churn(i as u64);
        }
    }
}

fn check_cap<const REGISTERS: usize>() -> Result<()> {
    let kernel = entry!(Capped<REGISTERS>);
    kernel.prepare()?;
    let source = isokern::source(&kernel, Language::Cuda)?;
    assert!(source.contains(&format!("#define IK_MAX_REGISTERS {REGISTERS}u\n")));
    for threads in [1, 33, 64, 1024] {
        let (stream, mut results) = (device().stream()?, device().zeros(300)?);
        launch!(stream, Capped<REGISTERS>, Grid::auto().with_block(threads), (&mut results))?;
        assert_eq!(stream.download(&results)?, Vec::from_iter((0..300).map(churn)), "{threads} threads");
    }
    Ok(())
}

#[test]
fn a_cap_on_registers_changes_no_result_in_any_block() -> Result<()> {
    check_cap::<32>().and(check_cap::<255>())
}
