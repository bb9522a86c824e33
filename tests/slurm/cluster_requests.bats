# sandbox: --nodes 2 --profile project
# Requests to burrod control from other hosts.
# shellcheck disable=SC2016  # Perl expands its own variables

load helpers
load cluster_helpers

# Usage: converse USER WAY   Speaks to the port from the login host, and prints the text of the reply.
# The ways: "honest" asks who-am-i and keeps what it sent, "replay" sends that again, "foreign" sends a credential
# that was made for something else, "garbage" none, and "huge" 2 MB.
converse() {
    at login "$1" perl -MIO::Socket::INET -e '
        undef $/; $SIG{PIPE} = "IGNORE"; $way = $ARGV[0]; $own = "0" x 32;
        $socket = IO::Socket::INET->new("burro:6821") or die;
        read $socket, $nonce, 32;
        $ENV{TEXT} = ($way eq "foreign" ? "" : "slurm-burro 1 request $nonce$own 0/1\n") . q({"v":1,"op":"who-am-i"});
        $message = $way eq "replay" ? `cat sent` : $way eq "garbage" ? "who-am-i" : $way eq "huge" ? "x" x 2e6
            : `munge -s "\$TEXT"` =~ s/\n//r;
        if ($way eq "honest") { open $file, ">sent"; print $file $message }
        print $socket $own, $message; shutdown $socket, 1;
        open $out, "| unmunge -m /dev/null"; print $out readline $socket' "$2" | tail -n +2
}

listens() { [[ -n $(on "$1" ss -Hltn "sport = :$2") ]]; }
is_closed() { ! listens "$@"; }

@test "a head adds a member from the login host, and nobody else can" {
    has "$(at login newcomer slurm_addme)" "now enrolled, in the account burro-cluster"
    run -1 at login guest1 burroctl member add newcomer
    has "$output" "only root and the project's heads"
    has "$(at login member1 burroctl member add newcomer)" "newcomer is now a member"
    has "$(at node1 newcomer slurm_addme)" "already enrolled"
    has "$(at login member1 burroctl member list)" newcomer
}

@test "sinter works from the login host" {
    same "$(at login member1 sinter -- hostname 2>/dev/null | tr -d '\r')" burro
}

@test "only the controller listens" {
    listens burro 6821
    for host in node1 login; do same "$(on "$host" ss -Hltunp | grep -c burrod)" 0; done
}

@test "a request counts once, and only with a credential made for it" {
    has "$(converse member1 honest)" '"burro":0'
    has "$(converse member1 replay)" "munge: Replayed credential"
    # munged forgets what it has seen.
    systemctl restart munge
    eventually munge -n
    has "$(converse member1 replay)" "the credential was made for another message"
    has "$(converse member1 foreign)" "the credential was made for another message"
    has "$(converse member1 garbage)" "the message is not a munge credential"
    [[ $(converse member1 huge 2>&1) != *result* ]]
    has "$(converse member1 honest)" '"burro":0'
}

@test "only root may speak for a node" {
    for operation in poll add-parts; do
        has "$(request "$operation" | as guest1 bash -c "$(declare -f ask_control); ask_control")" "only root may"
    done
}

@test "silent connections hold up nobody" {
    at login guest1 perl -MIO::Socket::INET -e '@held = map { IO::Socket::INET->new("burro:6821") } 1 .. 200;
        open $ready, ">holding"; sleep 3' 3>&- &
    eventually test -e /home/guest1/holding
    has "$(at login member1 slurm_addme)" "already enrolled"
    wait $!
}

@test "a user who takes the free port can neither read a request nor answer it" {
    systemctl stop burrod-control
    run -1 at login member1 slurm_addme
    has "$output" "burrod does not answer on burro:6821: Connection refused"
    as guest1 perl -MIO::Socket::INET -e 'undef $/; $nonce = "1" x 32; $SIG{PIPE} = "IGNORE";
        $listener = IO::Socket::INET->new(LocalPort => 6821, Listen => 9, ReuseAddr => 1) or die;
        while ($socket = $listener->accept) {
            print $socket $nonce; read $socket, $theirs, 32;
            open $out, "| unmunge >>overheard 2>&1"; print $out readline $socket; close $out;
            print $socket `munge -s "slurm-burro 1 reply $nonce$theirs 0/1\n+welcome"` =~ s/\n//r; close $socket }' 3>&- &
    eventually listens burro 6821
    run -1 at login member1 slurm_addme
    kill "$(ss -Hltnp 'sport = :6821' | grep -oP 'pid=\K\d+')"
    has "$output" "is not burrod: it runs as uid $(id -u guest1)"
    has "$(</home/guest1/overheard)" "Unauthorized credential"
    run ! grep enrol /home/guest1/overheard
    eventually is_closed burro 6821
    systemctl start burrod-control
    eventually polls_for_requests node1
}

@test "the port follows the policy" {
    with_policy 'control:\n  port: 7000'
    for host in login node1; do on "$host" burroctl apply >/dev/null; done
    eventually listens burro 7000
    eventually is_closed burro 6821
    has "$(at login member1 slurm_addme)" "already enrolled"
    eventually polls_for_requests node1
}

@test "munge's socket is the one that AuthInfo names" {
    for host in burro login node1; do on "$host" ln /run/munge/munge.socket.2 /run/munge/other; done
    on login rm /run/munge/munge.socket.2
    printf 'AuthInfo=socket=/run/munge/other\nAccountingStoragePass=/run/munge/other\n' >>/etc/slurm/slurm.conf
    for host in burro login; do on "$host" burroctl apply --yes >/dev/null; done
    has "$(at login member1 slurm_addme)" "already enrolled"
}

@test "one host's guard leaves the SPANK plugin to the others" {
    on node1 /usr/libexec/burro/burro-guard --removing
    [[ $(on node1 sbatch --help) != *no-efficiency-report* ]]
    has "$(on login sbatch --help)" no-efficiency-report
    on node1 /usr/libexec/burro/burro-guard
    has "$(on node1 sbatch --help)" no-efficiency-report
}
