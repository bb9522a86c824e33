# sandbox: --bare
# P10: the site's limits on a user hold inside the pool.

load helpers

limit() { sacctmgr -i modify user "$1" "${@:3}" set "$2" >/dev/null; }
is_blocked() { refused_job AssocMaxSubmitJobLimit "$1" --test-only; }
may_submit() { as "$1" sbatch --test-only --wrap true; }

setup_file() {
    limit guest2 MaxSubmitJobs=0
    limit member1 GrpTRES=cpu=2
    limit guest1 GrpTRES=cpu=3,mem=5000
    burroctl init >/dev/null
    burroctl plan >/tmp/plan
    burroctl apply --yes >/dev/null
}

teardown() { empty_queue; }

@test "a block and limits on CPUs and memory survive enrolment, and plan names those that start to hold" {
    has "$(</tmp/plan)" "start to hold in main: those of guest1, guest2, member1."
    is_blocked guest2
    started "$(submit member1 -n 2)" "$(submit guest1 -n 2 --mem=3000)"
    waits "$(submit member1)" AssocGrpCpuLimit
    waits "$(submit member1 -p interactive)" AssocGrpCpuLimit
    waits "$(submit guest1 -n 2 --mem=100)" AssocGrpCpuLimit
    waits "$(submit guest1 --mem=3000)" AssocGrpMemLimit
    started "$(submit member2 -n 6)"
}

@test "limits on GPUs and on jobs hold, and those who wait at them hold up nobody" {
    limit member2 GrpTRES=gres/gpu=1
    limit guest1 MaxJobs=1
    started "$(submit member2 --gres=gpu)" "$(submit guest1)"
    waits "$(submit member2 --gres=gpu)" AssocGrpGRES
    waits "$(submit guest1)" AssocMaxJobsLimit
    started "$(submit member1 --gres=gpu --nice=200000)"
}

@test "a limit survives a change of class, also one that was set only in the pool" {
    limit guest2 GrpJobs=4 account=burro-external
    gpasswd -a guest2 project
    burroctl apply >/dev/null
    same "$(sacctmgr -nP show association user=guest2 account=burro-members format=MaxSubmitJobs,GrpJobs)" "0|4"
    is_blocked guest2
}

@test "a block that is lifted or set in the site's account is lifted or set in the pool" {
    limit guest2 MaxSubmitJobs=-1 account=site
    limit member2 MaxSubmitJobs=0 account=site
    eventually may_submit guest2
    eventually is_blocked member2
    same "$(sacctmgr -nP show association user=guest2 account=burro-members format=GrpJobs)" 4
}
