# Squeezes `count` jobs of a workload, from the job `first` on, into `seconds`.
# Prints a line a job: when it is submitted (in microseconds), its CPUs, its run time (s) and its time limit (minutes).
{ sub(/\r$/, "") }
/^[ \t]*;/ || NF < 5 || $1 < first || n == count { next }
{ wanted = $5 > 0 ? $5 : $8 }
$4 >= 0 && wanted > 0 { n++; submit[n] = $2; run[n] = $4; size[n] = wanted < cpus ? wanted : cpus }
END {
    if (n < 2 || submit[n] <= submit[1]) {
        print "replay: " FILENAME " has no stretch of jobs from job " first >"/dev/stderr"
        exit 1
    }
    srand(seed)
    scale = seconds / (submit[n] - submit[1])
    for (i = 1; i <= n; i++) {
        limit = rand() * 100 < defaults ? 2880 : int((run[i] * scale + 5) / 60) + 1
        printf "%.0f %d %.2f %d\n", (submit[i] - submit[1]) * scale * 1e6, size[i], run[i] * scale, limit
    }
}
