# sinter points ZDOTDIR here. The user's own files are read with their own ZDOTDIR.
__sinter_files=$ZDOTDIR
if [[ -n $SINTER_ZDOTDIR ]]; then export ZDOTDIR=$SINTER_ZDOTDIR; else unset ZDOTDIR; fi
if [[ -f ${ZDOTDIR:-$HOME}/.zshenv ]]; then source "${ZDOTDIR:-$HOME}/.zshenv"; fi
SINTER_ZDOTDIR=$ZDOTDIR
ZDOTDIR=$__sinter_files
