//! What is impossible is refused at start-up, and launch sizes are obeyed.

use isokern::Entry;
use isokern::prelude::*;
use isokern_chain::{Chain, Config, LaunchSizes, Result, Run, Runner, Step};

use crate::{check, device, runner};

#[test]
fn an_impossible_configuration_is_refused_with_its_cause() {
    let sizes = |text: &str| Config::new().launch_sizes(text.parse().unwrap());
    let cases = [
        (Config::new().steps(["melt"]), "there is no step \"melt\", only diffuse, measure"),
        (
            Config::new().steps(["measure"]),
            "step measure reads \"plate\", which comes from step diffuse; run that too",
        ),
        (Config::new().steps([""; 0]), "no step is chosen"),
        (Config::new().steps(["diffuse"]).gpu_steps(["measure"]), "is not among the steps to run"),
        (Config::new().streams(0), "the number of streams is 0, but it must be from 1 to 256"),
        (Config::new().capacity_scale(f64::NAN), "the capacity scale is NaN"),
        (Config::new().dump(["plates"]), "there is no dump \"plates\", only plate, all"),
        (Config::new().dump(["all"]).batch(2), "a batch of 1"),
        (sizes("[sm_90]\nSwoop = { block = 64 }"), "a kernel Swoop, but the kernels are: Sweep, RowPeaks"),
        (sizes("[cuda]\nSweep = { block = 2000 }"), "blocks of 2000, which it does not allow"),
        (sizes("[h100]\nSweep = { block = 64 }"), "a section [h100]"),
    ];
    for (config, cause) in cases {
        let message = runner(&check(), &config).err().unwrap().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let on_cpu = runner(&Device::open("cpu").unwrap(), &Config::new().gpu_steps(["diffuse"]));
    assert!(on_cpu.err().unwrap().to_string().contains("when the backend is cpu"));
    let misspelt = "[cuda]\nSweep = { blocks = 2 }".parse::<LaunchSizes>().unwrap_err().to_string();
    assert!(misspelt.contains("line 2") && misspelt.contains("blocks_per_processor"), "{misspelt}");
}

struct Shape;

#[kernel]
impl Kernel for Shape {
    const BLOCK: BlockSize = BlockSize::preferred(256);

    fn thread(t: Thread, shape: &[Scatter<[usize; 2]>]) {
        if t.global_index() == 0 {
            shape[0].set([t.block_size(), t.block_count()]);
        }
    }
}

/// Gives the shape of an automatic launch.
struct Probe;

impl Chain for Probe {
    type Input = ();
    type Output = [usize; 2];
    const STEPS: &[Step] = &[Step::new("probe"), Step::new("report").cpu_only()];

    async fn run(&self, run: &Run, (): &()) -> Result<[usize; 2]> {
        let step = run.step("probe")?;
        let mut shape = step.scratch(1)?;
        launch!(step, Shape, Grid::auto(), (&mut shape))?;
        assert_eq!(run.step("report")?.device().info().backend, "cpu");
        Ok(step.download(&shape)?.read().await?[0])
    }

    fn kernels(&self) -> Vec<Entry> {
        vec![entry!(Shape)]
    }

    fn launch_sizes(&self) -> Result<LaunchSizes> {
        ["cpu", "cuda", "hip", "check"]
            .map(|it| format!("[{it}]\nShape = {{ block = 96, blocks_per_processor = 2 }}\n"))
            .concat()
            .parse()
    }
}

#[test]
fn the_users_launch_sizes_beat_the_chains() -> Result<()> {
    let device = device();
    let (architecture, blocks) = (&device.info().architecture, 2 * device.info().processors);
    let shape = |text: &str| {
        Runner::new(Probe, &device, &Config::new().launch_sizes(text.parse()?))?.run(&()).map(|it| it.output)
    };
    assert_eq!(shape("[sm_1]\nShape = { block = 5 }")?, [96, blocks]);
    assert_eq!(shape(&format!("\u{feff}[{architecture}]\r\nShape.block = 40\r\n"))?, [40, blocks]);
    let refusal = Runner::new(Probe, &check(), &Config::new().gpu_steps(["report"])).err().unwrap();
    assert_eq!(refusal.to_string(), "step report runs only on the CPU");
    Ok(())
}
