/* Built twice, as job_submit plugins that stand before and after the one being timed. */
#include <slurm/slurm.h>
#include <stdio.h>
#include <time.h>

const char plugin_name[] = "stopwatch";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

static long nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

#ifdef START
const char plugin_type[] = "job_submit/start";
long started;

int job_submit(void) {
    started = nanoseconds();
    return 0;
}
#else
const char plugin_type[] = "job_submit/stop";
extern long started;

int job_submit(void) {
    const long elapsed = nanoseconds() - started;
    FILE* times = fopen("/tmp/plugin-times", "a");
    fprintf(times, "%ld\n", elapsed);
    return fclose(times);
}
#endif

int job_modify(void) {
    return 0;
}
