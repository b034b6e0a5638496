#!/usr/bin/env bash
# Reconstructs events on several nodes, with a rank for each GPU. If the job ends early, submit it again.
#
#   sbatch reconstruct.slurm EVENTS... --out DIR [other flags of isotrack reconstruct]
#
# isotrack must be on the PATH, built with `--features mpi` against the cluster's MPI library.
# Add your partition and account here, or on sbatch's command line.
# srun starts MPI in the site's default way. To choose another, set SLURM_MPI_TYPE to one that `srun --mpi=list` shows.
#
#SBATCH --job-name=isotrack
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=01:00:00
#SBATCH --requeue
set -euo pipefail

# A rank that dies would leave the others waiting, so its exit ends them all.
srun --kill-on-bad-exit --cpus-per-task="$SLURM_CPUS_PER_TASK" \
    isotrack reconstruct --resume --threads "$SLURM_CPUS_PER_TASK" "$@"
