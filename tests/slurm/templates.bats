# sandbox: --bare
# one suite is enough
# Slurm's files as configuration management writes them.

load helpers

conf=/etc/slurm/slurm.conf

setup_file() {
    cp -a /etc/slurm/. /tmp/templates
    burroctl init --group project >/dev/null
}

teardown() { empty_queue; }

@test "a template that wipes our lines, and a restart, kill no job" {
    burroctl apply --yes
    running=$(submit member1 -p batch) held=$(submit guest1 -p batch -H)
    started "$running"
    cp /tmp/templates/*.conf /etc/slurm/
    restart_slurm
    in_state "$running" R
    in_state "$held" PD
    grep 'PUT BACK' /var/log/slurmctld.log
    refused_job 'for members' guest1 -p interactive
}

@test "with the lines in the admin's own files, apply leaves those alone" {
    burroctl revert
    while IFS= read -r line; do
        case $line in
        '- '*) grep -vxF -- "${line:2}" "$file" >/tmp/rest && cp /tmp/rest "$file" ;;
        '# First create '*) touch /etc/slurm/burro.conf ;;
        '+ '*) echo "${line:2}" >>"$file" ;;
        *) file=${line%:} ;;
        esac
    done <<<"$(burroctl lines)"
    same "$(burroctl lines)" 'Your files need no change.'
    before=$(cat $conf /etc/slurm/{gres,plugstack}.conf)
    burroctl apply --yes
    same "$(cat $conf /etc/slurm/{gres,plugstack}.conf)" "$before"
    started "$(submit member1 -p batch)"
    burroctl check configuration plugins
}

@test "under --json a bad policy is JSON too" {
    echo 'profile: nonsense' >/tmp/bad.yaml
    run -1 --separate-stderr burroctl apply --json -f /tmp/bad.yaml
    has "$(jq -r .error <<<"$output")" nonsense
}
