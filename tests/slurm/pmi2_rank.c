/* Prints what Slurm's PMI2 tells this task. */
#include <slurm/pmi2.h>
#include <stdio.h>

int main(void) {
    int spawned = 0;
    int size = 0;
    int rank = 0;
    int application = 0;
    if (PMI2_Init(&spawned, &size, &rank, &application) != PMI2_SUCCESS) {
        return 1;
    }
    printf("%d/%d\n", rank, size);
    return PMI2_Finalize();
}
