# sandbox: --bind /opt/burro-clients
# The real submitit, with its default settings. recipes.bats says how to install it.

load ../slurm/helpers

@test "an external job saves a checkpoint when its GPU is reclaimed, and resumes from it" {
    local job client member saved
    as guest1 /opt/burro-clients/bin/python "$BATS_TEST_DIRNAME/training.py" >/tmp/client 2>&1 3>&- &
    client=$!
    eventually grep -qx 5 /home/guest1/steps
    job=$(squeue -h -u guest1 -o %i)
    member=$(submit member1 --gres=gpu:2)
    started "$member"
    await "$job" PD
    saved=$(tail -n 1 /home/guest1/steps)
    touch /home/guest1/finish
    scancel "$member"
    restart_now "$job"
    wait "$client" || { cat /tmp/client /home/guest1/logs/*.{out,err} && false; }
    same "$(tail -n 1 /tmp/client)" "resumed at step $saved"
    same "$(field "$job" Restarts)" 1
}
