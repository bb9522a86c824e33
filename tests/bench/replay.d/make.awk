# Prints 2,000 jobs in the Standard Workload Format: sizes are powers of two, and run times span three decades.
BEGIN {
    srand(seed)
    for (job = 1; job <= 2000; job++) {
        size[job] = rand() < 0.25 ? 1 : 2 ^ int(rand() * rand() * (log(cpus) / log(2) + 1))
        run[job] = int(30 * 1000 ^ rand())
        work += size[job] * run[job]
    }
    # They arrive at random, at 80% of what the node can do.
    for (job = 1; job <= 2000; job++) {
        time += int(-log(1 - rand()) * work / cpus / 0.8 / 2000)
        print job, time, -1, run[job], size[job], -1, -1, -1, -1, -1, 1, -1, -1, -1, -1, -1, -1, -1
    }
}
