#!/bin/sh
# Volunteers one montemesh node for each task, on the cores that Slurm grants it.
#
#   montemesh swarm join < invite.txt      # once; the tasks share this home
#   sbatch --ntasks 16 --cpus-per-task 4 nodes.sbatch
#
# Arguments after the script's name go to each node, as in `nodes.sbatch --pool cluster`.
#
#SBATCH --job-name=montemesh
#SBATCH --time=4:00:00

cores=${SLURM_CPUS_PER_TASK:-1}

# The cores are ours, so other jobs on the machine are no reason to pause. At the time limit, or on
# scancel, Slurm sends SIGTERM and each node hands its packets back. --wait 0 lets the others go on
# when one has run out of work.
exec srun --cpus-per-task "$cores" --wait 0 --kill-on-bad-exit=0 \
    montemesh node --threads "$cores" --pause-when-busy=false --exit-when-idle "$@"
