"""The console in headless Chromium, at the size of a small phone: an editor's form, and an operator's panels."""

import pytest

from api_client import ask
from harness import TOKEN, wait_until
from media_files import EDITOR_ENV, EDITOR_TOKEN, listed, picture
from ws_client import WebSocketClient

MARKUP = "<img src=x onerror=window.attacked=1>"
RECORD_QUESTIONS = "window.questions = []; window.confirm = (question) => questions.push(question) > 0"
DROP = """(() => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(%s)], %r));
  document.querySelector("#media-panel").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
})()"""
# This lists the texts that are cut off, or that stick out of the page.
CUT_OFF = """[...document.querySelectorAll("h3, strong, dt, dd, .figure, .who > *, .tile > *, label, button")]
  .filter((e) => e.offsetWidth && (e.scrollWidth > e.clientWidth + 1 || e.getBoundingClientRect().right > innerWidth))
  .map((e) => e.textContent)"""


@pytest.fixture
def open_console(browser):
    tabs = []

    def open_tab(server, token):
        tabs.append(tab := browser.open(360, 640, isMobile=True, hasTouch=True))
        tab.addInitScript(RECORD_QUESTIONS)
        tab.goto(server.url + "console")
        tab.fill("#token", token)
        tab.click("#unlock")
        tab.waitFor("#contact:text('live')")
        return tab
    yield open_tab
    errors = [error for tab in tabs for error in tab.log()["errors"]]
    for tab in tabs:
        tab.close()
    assert errors == []


def test_every_kind_of_control_is_operated_and_two_consoles_follow_each_other(serve, open_console):
    server = serve(f"""local sc = require "scenecast"
        local function control(name, options)
          sc.control(name, options, function(value) print(name .. " = " .. tostring(value)) end)
        end
        control("go", {{ kind = "button", label = "{MARKUP}", confirm = "Really?" }})
        control("notice", {{ kind = "text", max = 9 }})
        control("level", {{ kind = "number", min = 0, max = 10 }})
        control("open", {{ kind = "toggle" }})
        control("team", {{ kind = "choice", choices = {{ "a", {{ value = 2, label = "Two" }} }} }})
        control("tint", {{ kind = "color", default = "gold" }})
        control("logo", {{ kind = "media" }})""", env=EDITOR_ENV)
    first, second = open_console(server, EDITOR_TOKEN), open_console(server, EDITOR_TOKEN)
    assert not any(first.isVisible(panel) for panel in ("#reload", "#screens-panel", "#tile-nodes", "#preview"))
    assert first.inputValue("[data-name=tint] input") == "#ffd700"

    first.click("[data-name=go] button")
    second.fill("[data-name=notice] input", "unsaved")
    first.fill("[data-name=notice] input", "far too long")
    first.click("[data-name=notice] button")
    first.waitFor("[data-name=notice] .bad:has-text('at most 9 characters')")
    first.fill("[data-name=notice] input", "Zoë")
    first.press("[data-name=notice] input", "Enter")
    first.fill("[data-name=level] [type=range]", "7")
    first.selectOption("[data-name=team] select", {"label": "Two"})
    first.fill("[data-name=tint] input", "#00ff00")
    first.check("[data-name=open] input")
    for line in ("go = true", "notice = Zoë", "level = 7", "team = 2", "tint = #00ff00", "open = true"):
        server.wait_for(line)
    assert first.evaluate("questions") == ["Really?"]
    second.waitFor("[data-name=open] input:checked")
    assert [second.inputValue(f"[data-name={name}") for name in (
        "notice] input", "level] [type=number]", "team] select", "tint] input")] == ["unsaved", "7", "Two", "#00ff00"]

    first.evaluate(DROP % (list(b"no picture"), "broken.png"))
    first.waitFor(".upload.bad:has-text('was not stored')")
    first.evaluate(DROP % (list(picture()), MARKUP + ".png"))
    second.click("[data-name=logo] button:text('Choose')")
    second.click("#picker .file:has(img)")
    server.wait_for(f"logo = media:{MARKUP}.png")
    first.waitFor("[data-name=logo] .name:has-text('onerror')")
    assert first.evaluate(CUT_OFF) == [] and first.evaluate("window.attacked") is None
    first.click("#media-files button:text('Delete')")
    assert "It is used in “logo”" in first.evaluate("questions")[-1]
    wait_until(lambda: not listed(server), "the file to be deleted")
    second.waitFor("[data-name=logo] .name:text('Nothing chosen')")


def test_a_spreadsheet_is_typed_uploaded_and_reset(serve, open_console, tmp_path):
    server = serve("""local sc = require "scenecast"
        sc.control("menu", { kind = "csv", columns = { "name" }, default = "name,price\\r\\nTea,2\\r\\n" },
          function(rows) print("first is " .. rows[1].name) end)
        sc.control("list", { kind = "playlist", default = { { file = "a.png", days = "Tu. to Wednesdays & sun" } } })
        """, env=EDITOR_ENV)
    console, box = open_console(server, EDITOR_TOKEN), "[data-name=menu] textarea"

    def choose(data):
        (tmp_path / "Menü.csv").write_bytes(data)
        console.setInputFiles("[data-name=menu] [type=file]", str(tmp_path / "Menü.csv"))
    assert console.inputValue(box) == "name,price\nTea,2\n" and console.isDisabled("[data-name=menu] .primary")
    console.fill(box, "name\tprice\nCake\t4")
    console.click("[data-name=menu] .primary")
    server.wait_for("first is Cake")
    for data, cause in [("name\nThé".encode("cp1252"), "CSV UTF-8"), (b"", "is empty"), (bytes(300_000), "256 KiB"),
                        (b"dish,price\nSoup,3", "no column named")]:
        choose(data)
        console.waitFor(f"[data-name=menu] .bad:has-text('{cause}')")
    choose("Name;Price\r\nThé;2,50\r\n".encode("utf-8-sig"))
    server.wait_for("first is Thé")
    console.evaluate("URL.createObjectURL = (file) => (window.saved = file, '#'); null")
    console.click("[data-name=menu] button:text('Download')")
    saved = console.evaluate("saved.arrayBuffer().then((bytes) => [...new Uint8Array(bytes)])")
    assert bytes(saved) == "Name;Price\nThé;2,50\n".encode("utf-8-sig")
    console.click("[data-name=menu] button:text('Reset')")
    server.wait_for("first is Tea", 2)
    wait_until(lambda: console.inputValue(box) == "name,price\nTea,2\n", "the default in the box")
    assert console.evaluate(CUT_OFF) == []
    assert console.evaluate("[...document.querySelectorAll('.days input')].map((box) => +box.checked).join('')") == (
        "0110001")


OPERATED = """local sc = require "scenecast"
sc.screen("the-screen-behind-the-till-in-the-north-hall-of-the-station", {})
for _ = 1, 1000 do sc.stage:add(sc.node {}) end
sc.on_event("fail", function(number) error("fault " .. number) end)
"""


def test_the_operators_console_says_what_is_true(serve, open_console):
    server = serve(OPERATED)
    console = open_console(server, TOKEN)
    with WebSocketClient(server, params={"name": "Zoë"}, device="phone") as zoe:
        zoe.until("welcome")
        with WebSocketClient(server) as other:
            other.until("welcome")
            other.say("ack", 1)
        zoe.say("status", {"rtt": 0.02})
        console.waitFor("#clients .badge:text('away')")
        console.waitFor("#clients .figure:text('still')")
        zoe_id, other_id = (client["id"] for client in ask(server, "GET", "clients").json["clients"])
        for query, found in (("zoe", zoe_id), (f"#{other_id}", other_id), ("AWAY", other_id), ("phone zoe", zoe_id)):
            console.fill("#filter", query)
            assert console.innerText("#clients strong") == f"#{found}"
            assert console.evaluate("document.querySelector('#clients').children.length") == 1
        assert console.evaluate(CUT_OFF) == []
        assert console.evaluate("getComputedStyle(document.querySelector('.figure'), '::before').content") == (
            '"Last seen"')
        console.click("#clients button:text('Kick')")
        assert "name=Zoë, phone" in console.evaluate("questions")[-1]

    console.waitFor("#tree-age:has-text('not live')")
    console.click(".screen button:text('Preview')")
    wait_until(lambda: console.evaluate(
        "Math.abs(document.querySelector('#preview-panel').getBoundingClientRect().top - 80) < 2"),
        "the preview to stand below the top bar")

    ask(server, "POST", "events/fail", 1)
    console.click("#errors summary")
    ask(server, "POST", "events/fail", 2)
    console.waitFor("#errors details[open]:has-text('fault 2')")

    server.scene.write_text('error "a typo"')
    # The click and the look share one turn of the page's event loop, so the reload cannot have ended between them.
    assert console.evaluate("""(() => { const button = document.querySelector("#reload"); button.click();
        return [button.disabled, button.textContent] })()""") == [True, "Reloading…"]
    console.waitFor("#reload-failure:has-text('a typo')")
    console.waitFor("#tile-errors:has-text('1 failed reload')")
    server.scene.write_text(OPERATED)
    console.click("#reload")
    console.waitFor("#reload-failure", {"state": "hidden"})

    assert server.stop() == 0
    console.waitFor("#contact:text('no answer')")
    console.set_hidden(True)
    console.evaluate("new Promise((resolve) => setTimeout(resolve, 1100))")  # This outlasts the next poll.
    assert console.innerText("#contact") == "no answer"
    console.set_hidden(False)
    serve(OPERATED, port=server.port, env={"SCENECAST_TOKEN": "another"})
    console.waitFor("#gate-error:has-text('restarted')")
