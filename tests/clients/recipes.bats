# sandbox: --bind /opt/burro-clients --suite bookworm
# needs this suite's Snakemake
# Each recipe of docs/recipes.md, with the real clients. Those that Debian lacks are installed with:
#   micromamba create -y -p /opt/burro-clients -c conda-forge submitit dask-jobqueue parsl jupyter_server

load ../slurm/helpers

users=(member1 guest1)

setup_file() {
    for user in "${users[@]}"; do
        awk -v home="/home/$user" '
            /^```./ { inside = 1; text = ""; name = ""; next }
            /^```$/ { printf "%s", text >(home "/" name); inside = 0 }
            inside { text = text $0 "\n"; if (!name && $1 == "#") name = $2; if ($1 == "//") name = $2 }
        ' "$BATS_TEST_DIRNAME/../../docs/recipes.md"
        as "$user" mkdir envs
        as "$user" ln -s /opt/burro-clients envs/research
    done
}

teardown() { empty_queue; }

# Usage: output_of USER SCRIPT
output_of() {
    local job
    job=$(as "$1" sbatch --parsable --wait "$2")
    cat "/home/$1/slurm-$job"[._]*out
}

with_clients() { PATH=/opt/burro-clients/bin:$PATH as "$@" 3>&-; }

@test "a first script, threads, tasks, an array and conda" {
    for user in "${users[@]}"; do
        printf '%s\n' one two three >"/home/$user/inputs.txt"
        says 'Running on burro' output_of "$user" first.sh
        says 'with 4 threads' output_of "$user" threads.sh
        says 'Copy 3 of 4' output_of "$user" tasks.sh
        says 'Working on three' output_of "$user" array.sh
        says 'Python from' output_of "$user" conda.sh
    done
}

@test "Jupyter answers on the port that it names" {
    for user in "${users[@]}"; do
        with_clients "$user" sinter -c 2 -t 1h -- bash jupyter.sh >"/tmp/$user" 2>&1 </dev/null &
        eventually grep -q token= "/tmp/$user"
        eventually curl -fsS "http://127.0.0.1:$(grep -oP -- '-L \K\d+' "/tmp/$user")/api/status?$(grep -om1 'token=\w*' "/tmp/$user")"
    done
}

@test "a preempted job saves, and starts again where it was" {
    job=$(as guest1 sbatch --parsable checkpoint.sh)
    eventually grep -q 'Run 0 starts at step 0' "/home/guest1/slurm-$job.out"
    member=$(submit member1 --gres=gpu:2)
    started "$member"
    scancel "$member"
    restart_now "$job"
    eventually grep -q 'Run 1 starts at step [1-9]' "/home/guest1/slurm-$job.out"
}

@test "submitit, Dask and Parsl" {
    for user in "${users[@]}"; do
        for client in submitit dask parsl; do
            says 'Results: [32, 9]' with_clients "$user" timeout 180 python "with_$client.py"
        done
    done
}

@test "Snakemake" {
    for user in "${users[@]}"; do
        as "$user" timeout 180 bash snakemake.sh
        same "$(cat "/home/$user/"[ab].done | xargs)" '2 2'
    done
}

@test "without a queue, Nextflow's squeue finds its job" {
    for user in "${users[@]}"; do
        job=$(submit "$user" --no-requeue --signal B:USR2@30)
        eventually says "$job R" as "$user" squeue --noheader -o '%i %t' -t all -u "$user"
    done
}
