# sandbox: --profile open-project
# sinter, typed at in a real terminal.
# shellcheck disable=SC2016  # most variables here are for the shell under test

load helpers
load terminal_helpers

setup_file() {
    mpicc -o /usr/local/bin/mpi_sum "$BATS_TEST_DIRNAME/mpi_sum.c"
    cc -o /usr/local/bin/pmi2_rank "$BATS_TEST_DIRNAME/pmi2_rank.c" -lpmi2
}

teardown() {
    close_terminal
    empty_queue
}

@test "bash: a marked prompt inside the job, and exit frees it and passes on the status" {
    echo "PROMPT_COMMAND='PS1=\"mine> \"'" >>/home/member1/.bashrc
    terminal member1
    type_in 'sinter; echo "status=$?"'
    shows '^\(sinter\) mine>'
    same "$(squeue -h -o '%P %C %l %t')" "interactive 1 2:00:00 R"
    type_in 'echo "pid=$$."'
    shows 'pid=[0-9]+\.'
    scontrol listpids | grep -w "$(tmux capture-pane -p | grep -oP 'pid=\K[0-9]+')"
    type_in 'exit 7'
    shows '^status=7'
    eventually queue_is_empty
}

@test "zsh and tcsh keep their own start-up files and prompts, and closing the terminal frees the job" {
    printf 'export FROM_ENV=yes\n' >/home/member2/.zshenv
    printf 'precmd() { PROMPT="zed> " }\n' >/home/member2/.zshrc
    printf 'set prompt = "tee> "\n' >/home/member2/.tcshrc
    terminal member2 /bin/zsh
    shows '^zed>'
    type_in sinter
    shows '^\(sinter\) zed>'
    type_in 'echo "[$FROM_ENV${ZDOTDIR-unset}]"'
    shows '^\[yesunset\]'
    close_terminal
    eventually queue_is_empty

    terminal member2 /bin/tcsh
    shows '^tee>'
    type_in sinter
    shows '^\(sinter\) tee>'
    type_in 'echo "[$HOME]" ~'
    shows '^\[/home/member2\] /home/member2'
}

@test "srun, MPI and a program on a terminal of its own work inside" {
    terminal member1
    type_in 'sinter -n 6 -t 00:30:00'
    shows '^\(sinter\) '
    type_in 'echo "all=$(srun hostname | wc -l) four=$(srun -n 4 hostname | wc -l)"'
    shows '^all=6 four=4'
    type_in 'srun -n 3 mpi_sum; mpirun -n 2 mpi_sum </dev/null'
    shows '^ranks=3 sum=3'
    shows '^ranks=2 sum=1'
    type_in 'srun -n 1 --pty sh -c '\''printf "name? "; read -r x; test -t 0 && echo "got $x"'\'
    shows '^name\?'
    type_in typed
    shows '^got typed'
}

@test "a bare srun starts Open MPI, and --mpi=pmi2 works" {
    same "$(as guest1 srun -n 4 mpi_sum)" "ranks=4 sum=6"
    same "$(as guest1 srun -n 2 --mpi=pmi2 pmi2_rank | sort | xargs)" "0/2 1/2"
}

@test "X11 programs reach the user's display" {
    has "$(as member1 xvfb-run -a sinter --x11 -- xdpyinfo)" "number of screens"
}

@test "an sbatch from inside is not bound by the shell's CPUs, memory or GPUs" {
    local job
    job=$(as member1 sinter -n 1 -c 2 --mem=700 --gres=gpu -- sbatch --parsable -n 6 --mem-per-cpu=100 \
        --wrap 'srun hostname | wc -l; env | grep -E "^(CUDA_VISIBLE|SLURM_MEM_PER_NODE|SLURM_.*GPUS|S.*_CPUS_PER_TASK|SINTER)"; true')
    await "$job" CD
    same "$(grep -v '^#' "/home/member1/slurm-$job.out" | xargs)" 6
    same "$(field "$job" Partition) $(field "$job" NumCPUs)" "batch 6"
}

@test "one command: its input, output and status pass through" {
    run -3 --separate-stderr as member1 sinter -n 2 -- sh -c 'cat; echo "$SLURM_NTASKS"; exit 3' <<<"piped"
    same "$output" $'piped\n2'
    same "$(as member1 sinter -c 3 -- srun sh -c 'echo "$SLURM_CPUS_PER_TASK"')" 3
    refused "put -- before it" member1 sinter -n 2 hostname
    refused "at most 8 hours" member1 sinter -t 9:00:00 -- true
}

@test "it offers enrolment, and opens in batch for an external user" {
    refused slurm_addme newcomer sinter </dev/null
    terminal newcomer
    type_in sinter
    shows 'Create one now\? \[Y/n\]'
    type_in y
    shows 'you are an external user'
    shows '^\(sinter\) '
    same "$(squeue -h -o '%u %P %l')" "newcomer batch-ext 2:00:00"
}

@test "it says what it waits for, and Ctrl-C withdraws the request" {
    started "$(submit member2 --gres=gpu:2)"
    terminal member1
    type_in 'sinter --gres=gpu'
    shows 'sinter: job [0-9]+ is waiting for 1 GPU to be free'
    tmux send-keys C-c
    no_request() { [[ -z $(squeue -h -u member1) ]]; }
    eventually no_request
}

@test "it warns before the time runs out, and says how to have more" {
    terminal member1
    type_in 'sinter -t 1'
    shows 'sinter: job [0-9]+ ends in 1 minute.*`burroctl extend [0-9]+ 1h`'
    type_in 'burroctl extend 1h'
    shows 'may now run for 1 hour 1 minute'
    same "$(squeue -h -o %l)" 1:01:00
}

@test "--join opens a terminal in one's own running job only" {
    local job
    refused "no running job" member1 sinter --join
    job=$(submit member1 -n 2 --gres=gpu --wrap 'srun sleep 3600')
    await "$job" R
    refused "no running job $job" member2 sinter --join "$job"
    terminal member1
    type_in 'sinter --join'
    shows '^\(sinter\) '
    type_in 'echo "job=$SLURM_JOB_ID gpu=$CUDA_VISIBLE_DEVICES"; exit'
    shows "^job=$job gpu=[01]"
    await "$(submit member1)" R
    refused "several running jobs" member1 sinter --join
    same "$(as member1 sinter --join "$job" -- printenv SLURM_JOB_ID) $(state "$job")" "$job R"
}

@test "a joined terminal is the same job inside" {
    terminal member1
    type_in 'sinter -n 4 -t 90m'
    shows 'sinter: job [0-9]+ has 4 CPUs and 4000M of memory on burro for 1 hour 30 minutes, until '
    shows '^\(sinter\) '
    same "$(as member1 sinter --join -- sh -c 'echo $SLURM_NTASKS $SLURM_JOB_NAME; srun hostname | wc -l' | xargs)" '4 interactive 4'
    has "$(as member1 sinter --join -- mpirun --bind-to none -n 4 mpi_sum </dev/null)" 'ranks=4'
}

@test "its environment does not depend on what started it" {
    local job
    job=$(submit member1 -n 3 --mem-per-cpu=100 --export=NONE --wrap \
        'export MINE=kept; sinter --mem=500 -- sh -c "echo \$MINE \${SLURM_NTASKS-1} \${SLURM_MEM_PER_CPU-none} \$SLURM_JOB_NAME"')
    await "$job" CD
    same "$(head -n 1 "/home/member1/slurm-$job.out")" 'kept 1 none interactive'
    refused 'Did you mean --join?' member1 sinter --jion 12
    refused 'Did you mean --gpus=1?' member1 sinter --gpu
    refused 'as in -t 2h' member1 sinter -t soon
}

@test "a kept session outlives its terminal, and comes back with its shell and screen" {
    refused 'need a terminal' member2 sinter --keep
    terminal member2
    type_in 'sinter --attach; sinter --keep -c 2'
    shows 'run `sinter --attach`'
    type_in 'mine=precious; echo "on the $((1 + 1))nd line"'
    shows '^on the 2nd line'
    close_terminal
    terminal member2
    type_in "sinter --attach $(squeue -h -o %i); echo \"status=\$?\""
    shows '^on the 2nd line'
    type_in 'echo "[$mine${TMUX-}]"'
    shows '^\[precious\]'
    type_in exit
    shows '^status=0'
    eventually queue_is_empty
    type_in 'sinter --keep -c 99'
    shows 'at most 8 CPUs'
    shows 'Press Enter'
    type_in ''
}

@test "each shell keeps the active environment, and Ctrl-D after a failure ends the job well" {
    local shell job
    as member2 mkdir -p venv/bin .config/fish
    echo 'export ACTIVATED=again' >/home/member2/venv/bin/activate
    echo 'set -x ACTIVATED again' >/home/member2/venv/bin/activate.fish
    # As conda's own lines do, these return to the base environment.
    echo 'conda() { export CONDA_PREFIX=$2; }; conda activate base' | tee -a /home/member2/.{bash,zsh}rc
    echo 'function conda; set -gx CONDA_PREFIX $argv[2]; end; conda activate base' >/home/member2/.config/fish/config.fish
    for shell in bash zsh fish; do
        terminal member2 "/bin/$shell"
        type_in 'env CONDA_PREFIX=renv VIRTUAL_ENV=$HOME/venv sinter'
        shows '^\(sinter\) '
        job=$(squeue -h -o %i)
        type_in 'echo "<$CONDA_PREFIX $ACTIVATED>"; false'
        shows '^<renv again>'
        [[ $shell == fish ]] && type_in 'exit 0' || tmux send-keys C-d
        await "$job" CD
        close_terminal
    done
}
