# sandbox:
# one suite is enough
# gpu.idle_after, with a stand-in for NVML.

load helpers
load fault_helpers
load view_helpers

setup_file() { use_stand_in_gpus; }
teardown() { empty_queue; }

told() { grep -q "$2" "/home/member1/slurm-$1.out"; }

@test "a job that has stopped using its GPU is warned and cancelled, once another waits" {
    with_policy 'gpu: {idle_after: 6s, idle_grace: 3s}'
    echo busy >/run/nvml/0
    echo mute >/run/nvml/1
    lapsed=$(GPU=0 measured member1 --gres=gpu) unknown=$(GPU=1 measured member1 --gres=gpu)
    waiting=$(submit member2 --gres=gpu)
    eventually clock_passed $(($(date +%s) + 15))
    in_state "$lapsed" R
    echo idle >/run/nvml/0
    await "$lapsed" CA
    told "$lapsed" 'it is cancelled in 3 seconds'
    started "$waiting"
    in_state "$unknown" R
}
