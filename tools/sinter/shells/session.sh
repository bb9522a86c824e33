# shellcheck shell=bash
# For bash and zsh, after the user's own start-up file.

if [[ -n $SINTER_CONDA && $SINTER_CONDA != "${CONDA_PREFIX-}" ]]; then
    if typeset -f conda >/dev/null; then
        conda activate "$SINTER_CONDA"
    elif typeset -f micromamba >/dev/null; then
        micromamba activate "$SINTER_CONDA"
    fi
fi
# shellcheck source=/dev/null
if [[ -n $SINTER_VENV && -f $SINTER_VENV/bin/activate ]]; then . "$SINTER_VENV/bin/activate"; fi
unset SINTER_CONDA SINTER_VENV SINTER_FILES

# A shell ignores the SIGTERM that ends its job, and Slurm would wait for it.
trap 'exit 0' TERM
