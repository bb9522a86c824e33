# sandbox: --bare
# plan, apply and revert on slurm.conf files of the shapes that sites have. They are in sites/.
# only for the suite's own Slurm, whose paths and plugins they name

load helpers

files() { find /etc/slurm/ -type f ! -name burro.yaml -printf '%m %u ' -exec sha256sum {} \; | sort; }
live() { scontrol show config | sed -n "s/^$1 *= //p"; }
node_is_idle() { [[ $(sinfo -h -N -n burro -o %t | sort -u) == idle ]]; }

live_settings() {
    scontrol show config | grep -vE '^(Configuration data|BOOT_TIME|HASH_VAL|NEXT_JOB_ID|AccountingStorageTRES)'
    scontrol -o show partition
}

setup_file() { cp -a /etc/slurm /tmp/slurm; }

# Usage: become SITE   Restarts Slurm with the site's files.
become() {
    systemctl stop slurmd slurmctld burrod-control burrod-node
    rm -rf /etc/slurm /var/lib/slurm/slurmctld/*_state* /var/lib/slurm/slurmctld/last_config* /var/lib/burro
    cp -a /tmp/slurm /etc/slurm
    cp -r "$BATS_TEST_DIRNAME/sites/$1/." /etc/slurm/
    systemctl start slurmctld slurmd
    eventually node_is_idle
    burroctl init >/dev/null
    files >/tmp/files
    live_settings >/tmp/settings
}

# The pool works, the site's partition still does, and a second apply has nothing to do.
apply_works() {
    local job
    burroctl apply --yes >/dev/null
    same "$(burroctl apply --check --json | jq .changed)" false
    job=$(as guest1 sbatch --parsable -p batch --mem=1500 -o report --wrap true)
    same "$(field "$job" Partition)" batch-ext
    as member1 srun -p main -t 1 --mem=100 true
    eventually grep -q "JobID: *$job " /home/guest1/report
}

revert_is_exact() {
    empty_queue
    burroctl revert >/dev/null
    diff <(files) /tmp/files
    diff <(live_settings) /tmp/settings
}

@test "the output of Slurm's web form" {
    become configurator
    run -0 burroctl plan
    has "$output" "SelectType=select/linear becomes select/cons_tres"
    has "$output" "Until now each got whole nodes"
    apply_works
    revert_is_exact
}

@test "a cluster's file from a template, with defaults, a Lua filter, a mail program and preemption" {
    become openhpc
    run -0 burroctl plan
    has "$output" "also get AllowGroups=project,guest1 MaxMemPerNode=2000 from your PartitionName=DEFAULT"
    apply_works
    same "$(live JobSubmitPlugins) $(live MailProg)" "lua,burro /bin/true"
    same "$(live PreemptType) $(live PriorityWeightJobSize) $(sinfo -h -p main -o %P)" "preempt/partition_prio 1000 main*"
    has "$(live SchedulerParameters)" bf_continue,bf_max_job_test=500
    has "$(live SelectTypeParameters)" CR_CORE_DEFAULT_DIST_BLOCK
    refused_job "the site refuses this name" member1 -p batch -J forbidden
    same "$(field "$(submit member1 -p batch --hold)" Comment)" seen
    revert_is_exact
}

@test "includes with %c, continued lines and repeated keys" {
    become includes
    apply_works
    same "$(live KillWait)" "2 sec"
    has "$(live SchedulerParameters)" defer,bf_interval=10,max_rpc_cnt=100
    revert_is_exact
}

@test "lower case, spaces, quotes, Windows line ends and no last line end" {
    become windows
    apply_works
    revert_is_exact
}
