# shellcheck shell=bash
# sinter's bash reads this in place of ~/.bashrc.

# shellcheck source=/dev/null
if [[ -f ~/.bashrc ]]; then . ~/.bashrc; fi
# shellcheck source=session.sh
. "$SINTER_FILES/session.sh"

# After Ctrl-D or a bare exit, the last command's status would make the job FAILED.
[[ -n $(trap -p EXIT) ]] || trap '[[ $BASH_COMMAND == "exit "* ]] || exit 0' EXIT

# It runs last before each prompt, because some prompts are rebuilt every time.
__sinter_mark_prompt() {
    local status=$?
    [[ $PS1 == *'(sinter) '* ]] || PS1="(sinter) $PS1"
    # bash turns job control on only after it has read this file.
    [[ -z $SINTER_PAUSES ]] || set +m
    return "$status"
}
if [[ $(declare -p PROMPT_COMMAND 2>/dev/null) == 'declare -a'* ]]; then
    PROMPT_COMMAND+=(__sinter_mark_prompt)
else
    # shellcheck disable=SC2178,SC2179
    PROMPT_COMMAND+=$'\n__sinter_mark_prompt'
    export -n PROMPT_COMMAND
fi
