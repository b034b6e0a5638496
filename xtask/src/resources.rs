//! Compiles the kernels that the stand-in met for one real architecture, and prints what each needs.

use std::collections::BTreeMap;
use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use isokern_codegen::Dialect;
use isokern_cuda::Nvrtc;
use isokern_hip::Hiprtc;

#[derive(clap::Args)]
pub struct Arguments {
    /// Such as gfx90a or sm_90
    target: String,
    /// The folder of HIP sources
    sources: PathBuf,
    /// Of the sources that differ only in their block's shape, take only the one whose turn this is
    #[arg(long)]
    turn: Option<usize>,
    /// Leave out this many kernels at the start
    #[arg(long, default_value_t = 0)]
    first: usize,
    /// Of the rest, take one in this many
    #[arg(long, default_value = "1")]
    every: NonZeroUsize,
}

struct Kernel {
    /// Its file's name.
    name: String,
    source: String,
}

enum Compiler {
    Amd(Hiprtc),
    Nvidia(Nvrtc),
}

pub fn run(Arguments { target, sources, turn, first, every }: &Arguments) -> Result<()> {
    let compiler = match target.strip_prefix("sm_") {
        Some(number) => Compiler::Nvidia(Nvrtc::new(number.parse().context("a target is like sm_90")?)?),
        None => Compiler::Amd(Hiprtc::new(target)?),
    };
    let kernels = read(sources, *turn).context("no kernels to compile: take the simulate step first")?;
    let kernels: Vec<_> = kernels.into_iter().skip(*first).step_by(every.get()).collect();
    println!("{:>9} {:>7} {:>7} {:>7}  kernel", "registers", "stack", "spills", "shared");
    for Kernel { name, source } in &kernels {
        let [registers, stack, spills, shared] = compiler.measure(source).with_context(|| name.clone())?;
        println!("{registers:>9} {stack:>7} {spills:>7} {shared:>7}  {name}");
    }
    println!("{} kernels compiled for {target}; stack, spills and shared memory are in bytes", kernels.len());
    Ok(())
}

fn read(folder: &std::path::Path, turn: Option<usize>) -> Result<Vec<Kernel>> {
    // A source starts with its shape, and all its shapes are the same from the prelude on.
    let mut shapes = BTreeMap::<String, Vec<Kernel>>::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        let source = fs::read_to_string(&path)?;
        let (_, body) = source.split_once(Dialect::HIP.0).context("a source has an older prelude")?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().replacen("kernel_", "", 1);
        shapes.entry(body.into()).or_default().push(Kernel { name, source });
    }
    ensure!(!shapes.is_empty(), "{} is empty", folder.display());
    let choose = |mut shapes: Vec<Kernel>| {
        shapes.sort_by(|a, b| a.source.cmp(&b.source));
        match turn {
            Some(turn) => vec![shapes.swap_remove(turn % shapes.len())],
            None => shapes,
        }
    };
    let mut kernels: Vec<_> = shapes.into_values().flat_map(choose).collect();
    kernels.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(kernels)
}

impl Compiler {
    /// A thread's registers, stack and spills, and a block's shared memory.
    fn measure(&self, source: &str) -> Result<[usize; 4]> {
        let (code, log) = match self {
            Self::Amd(hiprtc) => hiprtc.compile_with(source, &["-Rpass-analysis=kernel-resource-usage"]),
            Self::Nvidia(nvrtc) => {
                nvrtc.compile_with(&source.replace(Dialect::HIP.0, Dialect::CUDA.0), &["--ptxas-options=-v"])
            }
        }
        .map_err(|log| anyhow!(log))?;
        ensure!(code.starts_with(b"\x7fELF"), "the compiler gave no machine code");
        let figures = match self {
            Self::Amd(_) => amd_figures(&log),
            Self::Nvidia(_) => nvidia_figures(&log),
        };
        figures.with_context(|| format!("a figure is missing from the compiler's log:\n{log}"))
    }
}

/// Registers and spills are those of vectors. Scalar registers spill into vector ones.
fn amd_figures(log: &str) -> Option<[usize; 4]> {
    let (_, kernel) = log.split_once("Function Name: kernel_")?;
    let after = |label| kernel.split_once(label)?.1.split(' ').next()?.parse::<usize>().ok();
    Some([
        after(" VGPRs: ")?,
        after("[bytes/lane]: ")?,
        4 * after("VGPRs Spill: ")?,
        after("[bytes/block]: ")?,
    ])
}

fn nvidia_figures(log: &str) -> Option<[usize; 4]> {
    let (_, kernel) = log.split_once("Function properties for kernel_")?;
    let before = |label| kernel.split_once(label)?.0.rsplit(' ').next()?.parse().ok();
    // A kernel without shared memory has no figure for it.
    let shared = before(" bytes smem").unwrap_or(0);
    Some([before(" registers")?, before(" bytes stack frame")?, before(" bytes spill stores")?, shared])
}
