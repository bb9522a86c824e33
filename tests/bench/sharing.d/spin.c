/* Usage: spin ROUNDS STEPS. The ranks compute STEPS steps and then meet, ROUNDS times. Prints the seconds taken. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const long steps = strtol(argv[2], NULL, 10);
    const double start = MPI_Wtime();
    double value = 1;
    for (long round = strtol(argv[1], NULL, 10); round > 0; --round) {
        for (long step = 0; step < steps; ++step) {
            value = value * 0.999 + 1;
        }
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    if (rank == 0) {
        printf("%f\n", MPI_Wtime() - start);
    }
    return MPI_Finalize();
}
