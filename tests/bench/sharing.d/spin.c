/* Usage: spin ROUNDS STEPS. The ranks compute STEPS steps and then meet, ROUNDS times. Prints the seconds taken.
   With -DALONE it is one process with no MPI. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#ifndef ALONE
#include <mpi.h>
#endif

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char** argv) {
    int rank = 0;
#ifndef ALONE
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
#endif
    const long steps = strtol(argv[2], NULL, 10);
    const double start = seconds();
    unsigned long value = 1;
    for (long round = strtol(argv[1], NULL, 10); round > 0; --round) {
        for (long step = 0; step < steps; ++step) {
            value = (value ^ (value >> 7)) * 6364136223846793005UL + 1;
        }
#ifndef ALONE
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UNSIGNED_LONG, MPI_MAX, MPI_COMM_WORLD);
#endif
    }
    if (rank == 0) {
        printf("%f\n", seconds() - start);
    }
#ifndef ALONE
    MPI_Finalize();
#endif
    return value == 0;
}
