"""Submits a job that counts steps until the file `finish` exists, and prints its result."""

import time
from pathlib import Path

import submitit


class Training(submitit.helpers.Checkpointable):
    def __init__(self) -> None:
        self.step: int = 0

    def __call__(self) -> str:
        first = self.step
        while not Path("finish").exists():
            self.step += 1
            with open("steps", "a") as steps:
                print(self.step, file=steps)
            time.sleep(0.5)
        return f"resumed at step {first}"


executor = submitit.AutoExecutor(folder="logs")
executor.update_parameters(timeout_min=60, gpus_per_node=1)
print(executor.submit(Training()).result())
