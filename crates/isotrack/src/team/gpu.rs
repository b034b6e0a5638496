//! Gives each of a machine's ranks its own GPU.

/// The selector for a rank, given the usable GPUs' own. One that names a device, or no kind of GPU, stays as it is.
pub fn own_gpu(request: &str, gpus: &[String], local_rank: usize) -> String {
    let (backend, items) = request.split_once(':').unwrap_or((request, ""));
    let items = Vec::from_iter(items.split(',').filter(|item| !item.is_empty()));
    let fitting =
        Vec::from_iter(gpus.iter().filter(|gpu| backend == "auto" || gpu.split(':').next() == Some(backend)));
    if fitting.is_empty() || items.iter().any(|item| !item.contains('=')) {
        return request.into();
    }
    [&[fitting[local_rank % fitting.len()].as_str()], &items[..]].concat().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_take_the_usable_gpus_in_turn() {
        let gpus = ["cuda:0", "cuda:2", "hip:0"].map(String::from);
        let chosen = |request| [0, 1, 2].map(|rank| own_gpu(request, &gpus, rank));
        assert_eq!(chosen("auto"), gpus);
        assert_eq!(chosen("cuda:graphs=on"), ["cuda:0,graphs=on", "cuda:2,graphs=on", "cuda:0,graphs=on"]);
        for fixed in ["cuda:1", "cpu", "check:warp=64"] {
            assert_eq!(chosen(fixed), [fixed; 3]);
        }
        assert_eq!(own_gpu("auto", &[], 1), "auto");
    }
}
