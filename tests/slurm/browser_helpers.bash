# shellcheck shell=bash
# Helpers that drive Chromium, through a chromedriver that the test has started on port 9515.

# Usage: webdriver PATH [JSON]
webdriver() { curl -sS --max-time 120 "http://127.0.0.1:9515/session$session$1" -d "${2:-"{}"}" | jq -r .value; }
script() { webdriver /execute/sync "$(jq -n --arg script "$1" '{script: $script, args: []}')"; }
text_of() { script "return document.querySelector('$1').innerText"; }

open_browser() {
    eventually curl -fsS http://127.0.0.1:9515/status
    export session=''
    session=/$(webdriver '' '{"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args":
        ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--disable-background-networking"]}}}}' |
        jq -r .sessionId)
}

close_browser() { curl -sS -X DELETE "http://127.0.0.1:9515/session$session" && curl -sS http://127.0.0.1:9515/shutdown; }

open_page() {
    webdriver /url '{"url": "about:blank"}'
    webdriver /url '{"url": "http://127.0.0.1:9310/"}'
    eventually says Updated text_of '#pulse'
}
