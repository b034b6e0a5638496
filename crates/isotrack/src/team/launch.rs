//! Tells from the environment whether a launcher has started this process together with others.

/// The number of processes, if there are several. `variable` looks one up in the environment.
pub fn size(variable: impl Fn(&str) -> Option<String>, process_id: u32) -> Option<usize> {
    let number = |name| variable(name)?.parse::<usize>().ok();
    // Whatever is typed into the shell of `srun --pty` inherits the variables of that shell's own step.
    let is_typed =
        variable("SLURM_PTY_PORT").is_some() && number("SLURM_TASK_PID") != Some(process_id as usize);
    // Such a shell's `mpirun` leaves marks of its own: the first is Open MPI's, and the second MPICH's.
    let size = match number("OMPI_COMM_WORLD_SIZE") {
        None if is_typed && variable("MPI_LOCALNRANKS").is_none() => None,
        None => number("PMI_SIZE").or_else(|| number("SLURM_STEP_NUM_TASKS")),
        known => known,
    };
    size.filter(|&size| size > 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_in_an_interactive_step_is_alone_unless_it_is_launched_again() {
        let size_in = |variables: &str| {
            let value =
                |name: &str| variables.split(' ').find_map(|it| it.strip_prefix(name)?.strip_prefix('='));
            size(|name| value(name).map(String::from), 77)
        };
        let shell = "SLURM_STEP_NUM_TASKS=4 PMI_SIZE=4 SLURM_PTY_PORT=4000 SLURM_TASK_PID=50";
        assert_eq!([size_in(""), size_in("PMI_SIZE=1"), size_in(shell)], [None; 3]);
        assert_eq!(size_in("SLURM_STEP_NUM_TASKS=4 SLURM_TASK_PID=50"), Some(4));
        assert_eq!(size_in(&format!("SLURM_TASK_PID=77 {shell}")), Some(4));
        assert_eq!(size_in(&format!("OMPI_COMM_WORLD_SIZE=3 {shell}")), Some(3));
        assert_eq!(size_in(&format!("MPI_LOCALNRANKS=2 PMI_SIZE=2 {shell}")), Some(2));
    }
}
