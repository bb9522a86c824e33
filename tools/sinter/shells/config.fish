# sinter's fish reads this after the user's own files.

if test -n "$SINTER_CONDA" -a "$SINTER_CONDA" != "$CONDA_PREFIX"
    if functions -q conda
        conda activate $SINTER_CONDA
    else if functions -q micromamba
        micromamba activate $SINTER_CONDA
    end
end
if test -n "$SINTER_VENV" -a -f "$SINTER_VENV/bin/activate.fish"
    source $SINTER_VENV/bin/activate.fish
end
set -e SINTER_CONDA SINTER_VENV SINTER_FILES

functions -c fish_prompt __sinter_own_prompt
function fish_prompt
    # First, so that it sees the last command's status.
    set -l prompt (__sinter_own_prompt)
    printf '(sinter) %s' (string join \n -- $prompt | string collect)
end
