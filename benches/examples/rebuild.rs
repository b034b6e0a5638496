//! A hundred functions of ten lines, which the benchmark `rebuild` compiles with and without `#[device]`.

/// A chain of functions, each of which calls the next.
macro_rules! functions {
    ($last:ident) => {
        #[cfg_attr(feature = "marked", isokern::device)]
        fn $last(values: &[f32], start: usize) -> f32 {
            values[start]
        }
    };
    ($name:ident $next:ident $($rest:ident)*) => {
        #[cfg_attr(feature = "marked", isokern::device)]
        #[inline(never)]
        fn $name(values: &[f32], start: usize) -> f32 {
            let mut sum = $next(values, start + 1);
            for index in start..values.len().min(start + 4) {
                let distance = values[index] - sum;
                if distance.abs() < 2.0 {
                    sum += 0.5 * distance / (1.0 + distance * distance).sqrt();
                }
            }
            sum.max(0.0)
        }
        functions!($next $($rest)*);
    };
}

functions! {
    a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 d0 d1 d2 d3 d4 d5 d6 d7 d8 d9
    e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 f0 f1 f2 f3 f4 f5 f6 f7 f8 f9 g0 g1 g2 g3 g4 g5 g6 g7 g8 g9 h0 h1 h2 h3 h4 h5 h6 h7 h8 h9
    j0 j1 j2 j3 j4 j5 j6 j7 j8 j9 k0 k1 k2 k3 k4 k5 k6 k7 k8 k9 end
}

#[cfg(feature = "marked")]
struct All;

#[cfg(feature = "marked")]
#[isokern::kernel]
impl isokern::Kernel for All {
    fn thread(t: isokern::Thread, values: &[f32], output: isokern::Out<f32>) {
        for (index, output) in t.own(output) {
            *output = a0(values, index);
        }
    }
}

fn main() {
    let start = option_env!("ISOKERN_BENCH_EDIT").map_or(0, str::len);
    println!("{}", a0(std::hint::black_box(&[1.0; 200]), start));
    // This keeps what a GPU would need.
    #[cfg(feature = "marked")]
    std::hint::black_box(isokern::entry!(All));
}
