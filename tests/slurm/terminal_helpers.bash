# shellcheck shell=bash
# Helpers for tests that type at a real terminal.

# Usage: terminal USER [SHELL]   Opens a terminal with the user's login shell.
terminal() {
    tmux -f /dev/null new-session -d -x 200 -y 50 -c "/home/$1" setpriv --reuid "$1" --regid "$1" --init-groups \
        env -i HOME="/home/$1" USER="$1" TERM=xterm PATH="$PATH" SHELL="${2:-/bin/bash}" "${2:-/bin/bash}" -l 3>&-
}
type_in() { tmux send-keys -l "$1" && tmux send-keys Enter; }
on_screen() { tmux capture-pane -p -J -S -200 | grep -qE "$1"; }
shows() { eventually on_screen "$1"; }

close_terminal() {
    tmux capture-pane -p -S -50 2>/dev/null || true
    tmux kill-server 2>/dev/null || true
    eventually terminal_is_gone
}
terminal_is_gone() { tmux list-sessions 2>&1 | grep -qE 'no server running|error connecting'; }
