# shellcheck shell=bash
# Helpers for tests of the report, promseff, summaries and mail.

# Usage: row TEXT NAME   Prints the value of a report's row.
row() {
    sed -n "s/^# $2: *\(.*[^ ]\) *#\$/\1/p" <<<"$1"
}

# Usage: prose TEXT   Prints a report on one line, without its box.
prose() {
    tr -d '#' <<<"$1" | tr -s ' \n' ' '
}

# Usage: figure JOB JQ_PATH
figure() {
    promseff --json "$1" | jq -r "$2"
}

# Usage: between VALUE LOW HIGH
between() {
    jq -en "$1 | numbers | . >= $2 and . <= $3" >/dev/null || {
        echo "expected $2 to $3, got $1"
        return 1
    }
}

has_left() {
    [[ -z $(squeue -h -r -j "$1") ]]
}

# Usage: finish JOB   Waits until the job, or all of an array, has ended and left its node.
finish() {
    patience=180 eventually has_left "$1"
}

# Usage: comments JOB   Prints the AdminComment of each run and task, oldest first.
comments() {
    sacct -nPXD -j "$1" -o AdminComment
}

# Usage: has_summaries JOB [COUNT]
has_summaries() {
    (($(comments "$1" | grep -c '^JS1:H4s') >= ${2:-1}))
}

# Usage: unpack COMMENT   Prints a summary's JSON.
unpack() {
    base64 -d <<<"${1#JS1:}" | gunzip
}

# Usage: mail_to USER   Prints all that the local mail server has delivered.
mail_to() {
    cat "/var/mail/$1" 2>/dev/null || true
}

# Usage: has_mail USER PATTERN
has_mail() {
    mail_to "$1" | grep -q -- "$2"
}

# Usage: figure_between JOB JQ_PATH LOW HIGH
figure_between() {
    between "$(figure "$1" "$2")" "$3" "$4"
}
