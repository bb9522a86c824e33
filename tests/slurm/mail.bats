# sandbox:
# Mail, through exim, which delivers USER@burro to /var/mail/USER.

load helpers
load report_helpers

setup_file() {
    printf 'mail:\n  domains: [Burro]\n  from: queue@burro\n' >>/etc/slurm/burro.yaml
    burroctl apply
}

setup() {
    rm -f /var/mail/*
}

mailer_is_idle() {
    ! pgrep 'burro-mail|exim|sendmail'
}

subjects() {
    eventually mailer_is_idle
    mail_to "$1" | grep '^Subject: '
}

@test "BEGIN and END mail arrive, and the END mail has the final report" {
    job=$(submit member1 --mail-type=BEGIN,END -J sums --wrap '/build/tests/support/workload truth burn 1')
    eventually has_mail member1 'Figures from'
    mail=$(mail_to member1)
    has "$mail" "Subject: Slurm Job_id=$job Name=sums Began"
    has "$mail" "Subject: Slurm Job_id=$job Name=sums Ended"
    has "$mail" 'From: queue@burro'
    same "$(row "$mail" User) $(row "$mail" Group) $(row "$mail" 'Exit code')" 'member1 member1 0'
    between "$(row "$mail" 'User-CPU Utilized' | grep -oP '\(\K[\d.]+')" 0.8 1.5
    same "$(grep '^#' <<<"$mail" | grep -vE '^# (Name|User|Group|Exit code):')" "$(promseff "$job")"
}

@test "FAIL mail has the exit code, and goes only to allowed addresses" {
    submit member1 --mail-type=FAIL --wrap 'exit 9' \
        --mail-user='guest1@localhost,member2@BURRO,-oQ/tmp,guest2%localhost@burro,/tmp/file,postmaster'
    eventually has_mail member2 'Figures from'
    same "$(row "$(mail_to member2)" 'Exit code') $(row "$(mail_to member2)" State)" '9 FAILED'
    eventually grep -q 'no mail goes to -oQ/tmp, guest2%localhost@burro, /tmp/file, postmaster' \
        /var/log/slurm/slurmctld.log
    eventually mailer_is_idle
    same "$(grep -l "JOB EFFICIENCY" /var/mail/*)" /var/mail/member2
}

@test "a job's name adds no header" {
    submit member1 --mail-type=END -J $'x\nBcc: guest1\n\n.\n' --wrap true
    eventually has_mail member1 'Figures from'
    has "$(subjects member1)" 'Name=x\nBcc: guest1\n\n.\n Ended'
    same "$(ls /var/mail)" member1
}

@test "an array gets one mail for its start and one for its end" {
    # shellcheck disable=SC2016  # the job expands it
    job=$(submit member1 --mail-type=BEGIN,END,FAIL --array=1-12 --wrap 'exit $((SLURM_ARRAY_TASK_ID == 5))')
    eventually has_mail member1 'Figures from'
    same "$(subjects member1 | grep -oE 'Began|Ended|Failed' | xargs)" 'Began Failed'
    mail=$(mail_to member1)
    same "$(row "$mail" JobID): $(row "$mail" State)" "${job}_*: 11 COMPLETED, 1 FAILED"
    same "$(row "$mail" 'Did not complete')" "${job}_5"
}

@test "ARRAY_TASKS gives each task its own report" {
    job=$(submit member1 --mail-type=END,ARRAY_TASKS --array=1-2 --wrap true)
    eventually has_mail member1 "JobID: *${job}_1 "
    eventually has_mail member1 "JobID: *${job}_2 "
}

@test "mail still goes out while slurmdbd is down" {
    systemctl stop slurmdbd
    job=$(submit member1 --mail-type=END --wrap true)
    eventually has_mail member1 'Figures from'
    start_slurmdbd
    same "$(row "$(mail_to member1)" State) $(row "$(mail_to member1)" 'User-CPU Efficiency')" 'COMPLETED '
}

@test "without mail.domains, an outside address gets what Slurm alone would send it" {
    sed -i '/^  domains:/d' /etc/slurm/burro.yaml
    burroctl apply --yes
    job=$(submit member1 --mail-type=END --mail-user=guest1@localhost --wrap true)
    eventually has_mail guest1 "Subject: Slurm Job_id=$job"
    run ! has_mail guest1 'Figures from'
}
