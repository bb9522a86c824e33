# sandbox: --sharing timeslice
# one suite is enough
# A session whose job the gang scheduler suspends.
# shellcheck disable=SC2016  # the variables are for the shell under test

load helpers
load terminal_helpers

teardown() {
    close_terminal
    empty_queue
}

@test "in every shell, the next command waits for the one that was paused" {
    local shell job
    touch /home/guest1/.zshrc
    for shell in bash zsh fish dash tcsh; do
        rm -f /home/guest1/{begun,go}
        terminal guest1 "/bin/$shell"
        type_in 'sinter -n 8'
        shows '^\(sinter\) '
        job=$(squeue -h -o %i)
        type_in "sh -c 'touch begun; until [ -e go ]; do sleep 0.1; done; echo first'; echo second"
        eventually test -e /home/guest1/begun
        submit member1 -n 8
        eventually pgrep -u guest1 -r T -x sh
        scancel -u member1
        await "$job" R
        touch /home/guest1/go
        shows '^second'
        same "$(tmux capture-pane -p | grep -xE 'first|second|.*(Stopped|uspended).*' | xargs)" 'first second'
        close_terminal
        empty_queue
    done
}
