if [[ -n $SINTER_ZDOTDIR ]]; then export ZDOTDIR=$SINTER_ZDOTDIR; else unset ZDOTDIR; fi
unset SINTER_ZDOTDIR __sinter_files
if [[ -f ${ZDOTDIR:-$HOME}/.zshrc ]]; then source "${ZDOTDIR:-$HOME}/.zshrc"; fi

# It runs last before each prompt, because some prompts are rebuilt every time.
__sinter_mark_prompt() {
    [[ $PROMPT == *'(sinter) '* ]] || PROMPT="(sinter) $PROMPT"
}
precmd_functions+=(__sinter_mark_prompt)
