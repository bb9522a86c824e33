# sandbox: --suite trixie
# needs this suite's Chromium
# The page as a reader uses it, in Chromium through WebDriver.

load helpers
load view_helpers
load browser_helpers

filter_by() { script "filter.value = '$1'; filter.dispatchEvent(new Event('input'))"; }

setup_file() {
    use_stand_in_gpus
    serve_all
    as member1 chromedriver --port=9515 >/tmp/chromedriver.log 2>&1 3>&- &
    open_browser
}

teardown_file() { close_browser; }

setup() { open_page; }

teardown() {
    text_of body
    empty_queue
}

@test "updates go on under a selection, which stays, as do an open row and the filter after a reload" {
    job=$(submit member1 -J chosen)
    eventually says chosen text_of '#running'
    script "document.querySelector('#job-$job').dispatchEvent(new KeyboardEvent('keydown', {key: ' ', bubbles: true}))"
    script "getSelection().selectAllChildren(document.querySelector('#job-$job b'))"
    submit member2 -J later -n 2
    eventually says later text_of '#running'
    same "$(script 'return getSelection().toString()')" chosen
    filter_by chosen
    webdriver /refresh
    eventually says chosen text_of '#running'
    same "$(script "return [...document.querySelectorAll('#running .row')].map(row => row.ariaExpanded).join()")" true
}

@test "it says how old its figures are, and which daemon is silent" {
    for pair in 'burrod-node:burrod node' slurmctld:Slurm 'burrod-web:The server of this page'; do
        systemctl stop "${pair%:*}"
        eventually says "${pair#*:} does not answer. These figures are" text_of '#pulse'
        systemctl start "${pair%:*}"
        eventually says Updated text_of '#pulse'
        [[ $(text_of '#notices') != *@(is down|cgroup)* ]]
    done
}

@test "a long queue can be searched, by an array's task too, and fits a phone" {
    for n in {1..120}; do submit member2 -H -J "$(printf '长%.0s' {1..90})-end$n"; done
    array=$(submit member1 -H -a 0-999%3)
    eventually says '1000 tasks of 1 CPU' text_of '#waiting'
    webdriver /goog/cdp/execute '{"cmd": "Emulation.setDeviceMetricsOverride",
        "params": {"width": 320, "height": 600, "deviceScaleFactor": 1, "mobile": false}}'
    same "$(script 'return document.documentElement.scrollWidth <= innerWidth')" true
    filter_by "${array}_500"
    says "${array}_[0-999%3]" text_of '#waiting'
    filter_by end120
    says '长…长' text_of '#waiting'
}

@test "it names a GPU's holder without cgroups, and says what became of the jobs that lost theirs" {
    kept=$(submit guest1 --gres=gpu:1) lost=$(submit guest2 --gres=gpu:1 --no-requeue)
    eventually says "guest1 · job $kept" text_of '#cards'
    eventually says "can take back 2 GPUs" text_of '#tiles'
    started "$(submit member1 --gres=gpu:2)"
    eventually says 'after a member took back its GPU' text_of '#waiting'
    eventually says "$lost" text_of '#cancelled'
    says 'a member of the project needed its GPU' text_of '#cancelled'
}

@test "nothing is free on a node that is drained or reserved" {
    scontrol update node=burro state=drain reason=repairs
    eventually says '0 of 8 free' text_of '#tiles'
    scontrol update node=burro state=resume
    eventually says '8 of 8 free' text_of '#tiles'
    scontrol create reservation=works start=now duration=60 nodes=all users=root
    eventually says '0 of 8 free' text_of '#tiles'
    says '0 of 8 free' burroctl status
    scontrol delete reservation=works
}
