if [[ -n $SINTER_ZDOTDIR ]]; then export ZDOTDIR=$SINTER_ZDOTDIR; else unset ZDOTDIR; fi
unset SINTER_ZDOTDIR __sinter_files
if [[ -f ${ZDOTDIR:-$HOME}/.zshrc ]]; then source "${ZDOTDIR:-$HOME}/.zshrc"; fi
source "$SINTER_FILES/session.sh"

# After Ctrl-D or a bare exit, the last command's status would make the job FAILED.
__sinter_note_command() { __sinter_command=$1 }
__sinter_exit() { [[ $__sinter_command == *'exit '* ]] || exit 0 }
preexec_functions+=(__sinter_note_command)
zshexit_functions+=(__sinter_exit)

# It runs last before each prompt, because some prompts are rebuilt every time.
__sinter_mark_prompt() {
    [[ $PROMPT == *'(sinter) '* ]] || PROMPT="(sinter) $PROMPT"
}
precmd_functions+=(__sinter_mark_prompt)
