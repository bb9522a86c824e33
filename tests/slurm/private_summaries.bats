# sandbox:
# Under PrivateData=jobs, a summary stays out of slurmdbd, whose log of transactions anyone can read.

load helpers
load report_helpers
load fault_helpers
load view_helpers

@test "only the owner and operators get a job's figures" {
    set_private_data jobs
    job=$(measured member1)
    end_measured "$job"
    eventually grep -rq "^$job " /var/lib/burro/control/summaries
    source_for() { as "$1" promseff --json "$job" | jq -r .source; }
    same "$(source_for member1)" cgroup
    run ! as guest1 promseff "$job"
    run -1 grep JS1 <(as guest1 sacctmgr -P show transactions format=Info%2000)
    run -1 as guest1 burroctl statement
    has "$output" 'only your own jobs'
}
