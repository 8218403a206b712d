#!/usr/bin/env bash
# Runs an aspire command on a Ray cluster of this job's nodes. It needs no root.
#
#   source .venv/bin/activate
#   sbatch configs/cluster/slurm.sh sweep my-sweep.yaml --out /nfs/me/my-sweep
#
# Every node needs the same environment. Only the first one needs the results folder, a key or the internet.
# Near its time limit the job stops the command and requeues itself, and the command then resumes.
#SBATCH --job-name=aspire
#SBATCH --nodes=4
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

# Other users of the cluster can reach Ray's ports, but not this token: it is in no file and on no command line.
RAY_AUTH_TOKEN=$(python -c 'import secrets; print(secrets.token_hex(32))')
export RAY_AUTH_TOKEN RAY_USAGE_STATS_ENABLED=0
head=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | sed -n 1p)
port=$((20000 + SLURM_JOB_ID % 10000))
scratch=/tmp/ray-$SLURM_JOB_ID
node=(--block --disable-usage-stats --num-gpus=0 --object-store-memory=1000000000)
trap 'kill $(jobs -p) 2>/dev/null' EXIT

# The first node keeps two cores for the driver.
ray start --head --port="$port" --temp-dir="$scratch" --include-dashboard=false \
    --num-cpus=$((SLURM_CPUS_ON_NODE > 2 ? SLURM_CPUS_ON_NODE - 2 : 1)) "${node[@]}" >/dev/null &
until ray health-check --address="$head:$port" >/dev/null 2>&1; do
    kill -0 $! # Ends the job if Ray has.
    sleep 2
done
if ((SLURM_JOB_NUM_NODES > 1)); then
    others=$((SLURM_JOB_NUM_NODES - 1))
    srun --nodes=$others --ntasks=$others --exclude="$head" --cpus-per-task="$SLURM_CPUS_ON_NODE" --no-kill \
        env -u ANTHROPIC_API_KEY ray start --address="$head:$port" --num-cpus="$SLURM_CPUS_ON_NODE" "${node[@]}" >/dev/null &
fi

aspire "$@" --address "$head:$port" &
command=$!
requeue() {
    kill -TERM $command
    timeout 60 tail --pid=$command -f /dev/null || true # If it needs longer, being killed loses nothing either.
    scontrol requeue "$SLURM_JOB_ID"
    exit
}
trap requeue USR1
wait $command
