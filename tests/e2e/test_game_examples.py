"""The rules of the examples that a crowd plays: quiz, vote, pong, wall, the game starter and the tutorial's game."""

import re

from harness import ROOT, run_bots, wait_until
from ws_client import WebSocketClient

EXAMPLES = ROOT / "examples"
NAME = "Zoë 🦊"
# This gives the middle of the first button whose text has the given word, or null.
BUTTON = """(() => {
  const button = [...document.querySelectorAll("main button")].find((e) => e.textContent.includes(%r));
  const box = button?.getBoundingClientRect();
  return box && [box.x + box.width / 2, box.y + box.height / 2];
})()"""
LABELS = "[...document.querySelectorAll('main p')].map((e) => e.textContent)"
PRELUDE = """local function says(bot, name, text)
  bot:wait_until(function() return bot:find(name) and bot:find(name).text == text end, 60)
end
local function sees(bot, name) return bot:wait_until(function() return bot:find(name) end, 60) end
"""


def play(server, folder, *parts):
    """Runs one bot for each part. The bots share the table `done`, and `after(step)` waits until a step is in it."""
    functions = ",\n".join(f"function(bot, after)\n{part}\nend" for part in parts)
    run_bots(server.url, folder, f"""{PRELUDE}local done = {{}}
        local parts = {{ {functions} }}
        return function(bot)
          parts[bot.index](bot, function(step) bot:wait_until(function() return done[step] end, 60) end)
        end""", "--clients", len(parts))
    assert not [line for line in server.err if "error" in line]


def test_a_player_has_their_name_and_score_back_after_a_closed_tab_and_a_restart(serve, page, tmp_path):
    flags = ("--state", tmp_path / "state", "--hz", 10, "--", "host", 600)
    server = serve(EXAMPLES / "quiz", *flags)
    page.goto(server.url)
    wait_until(lambda: page.evaluate("document.activeElement.matches('.question input')"), "the question")
    page.type(NAME)
    page.press("Enter")
    page.wait_for_text("You’re in!")
    with WebSocketClient(server, screen="host", key="host") as host:
        host.until("listen")
        host.say("keyboard", {"name": "PageDown", "code": "PageDown", "down": True})
        page.tap(*wait_until(lambda: page.evaluate(BUTTON % "Jupiter"), "the answers"))
        gain = wait_until(lambda: [text for text in page.evaluate(LABELS) if text[0] == "+"],
                          lambda: f"the points in {page.evaluate(LABELS)}")[0]
    page.goto("about:blank")
    assert server.stop() == 0

    page.goto(serve(EXAMPLES / "quiz", *flags, port=server.port).url)
    wait_until(lambda: {NAME, gain[1:], "How many hearts has an octopus?"} <= set(page.evaluate(LABELS)),
               lambda: f"the name, {gain} and the next round in {page.evaluate(LABELS)}")


def test_only_the_host_of_the_quiz_moves_on_and_rejects_a_name_or_a_drawing(serve, tmp_path):
    server = serve(EXAMPLES / "quiz", "--hz", 30, "--", "host", 600)
    player = """bot:connect { width = 390, height = 844 }
        local function answer(label, text)
          bot:wait_until(function() return bot.question and bot.question.label == label end, 60)
          bot:answer(text)
        end
        answer("What is your name?", "Rude")
        answer("Please choose another name", "Rude")
        sees(bot, "button")
        bot:tap "button"
        answer("Please choose another name", "Kind")
        says(bot, "name", "Kind")
        bot:key "PageDown"
        bot:wait(0.7)
        says(bot, "title", "Quiz night")
        done.named = true
        sees(bot, "button")
        bot:tap "button"
        bot:drag("ink", 200, 700)
        bot:tap "send"
        says(bot, "score", "500")
        done.scored = true
        says(bot, "score", "0")"""
    host = """sees(bot, "player")
        bot:tap "player"
        after "named"
        while not bot:find("title").text:find "^Draw" do
          local title = bot:find("title").text
          bot:key "PageDown"
          bot:wait_until(function() return bot:find("title").text ~= title or not bot:find("clock").visible end, 60)
          bot:wait(0.3)
        end
        after "scored"
        bot:tap "drawing"
        assert(not bot:find "drawing")"""
    play(server, tmp_path, player, 'bot:connect { screen = "host", key = "host" }\n' + host)


def test_a_device_votes_once_even_across_a_restart(serve, tmp_path):
    for repeats in ("0 repeats ignored", "1 repeat ignored"):
        server = serve(EXAMPLES / "vote", "--state", tmp_path / "state")
        play(server, tmp_path, f"""bot:connect {{ secret = "one phone", width = 390, height = 844 }}
            bot:tap "vote"
            says(bot, "receipt", "Yours is vote 1")
            says(bot, "total", "1")
            says(bot, "repeats", "{repeats}")""")
        server.stop()


def test_in_pong_a_third_visitor_is_next_and_takes_the_side_of_a_hidden_tab(serve, tmp_path):
    server = serve(EXAMPLES / "pong", "--hz", 20)
    with WebSocketClient(server) as first, WebSocketClient(server) as second:
        for client in (first, second):
            client.until("view", lambda _, view: view.get("overlay"))
        play(server, tmp_path, 'says(bot, "place", "You are next")')
        first.say("status", {"hidden": True})
        play(server, tmp_path, 'sees(bot, "pad") says(bot, "banner", "1")')


def test_in_the_game_starter_a_player_steers_to_a_star_wins_and_is_known_after_a_restart(serve, tmp_path):
    source = (EXAMPLES / "starters/game/main.lua").read_text("utf-8")
    assert "STARS = 30, " in source
    short_rounds = source.replace("STARS = 30, ", "STARS = 2, ")
    join = 'bot:connect { secret = "one phone", width = 390, height = 844 }\n'
    server = serve(short_rounds, "--state", tmp_path / "state", "--hz", 30)
    play(server, tmp_path, join + f"""bot:wait_until(function() return bot.question end, 60)
        bot:answer "{NAME}"
        local stick, ball = sees(bot, "stick"), sees(bot, "ball")
        while bot:find("banner").text ~= "{NAME} wins!" do
          local star = bot:find("stars"):children()[1]
          local angle = star and math.atan(star.y - ball.y, star.x - ball.x) or 0
          local x, y = stick:to_world(180 + 150 * math.cos(angle), 180 + 150 * math.sin(angle))
          bot:drag(stick, x, y, 0.2)
        end
        bot:wait_until(function() return bot:find("title").text:find "^{NAME}\\n[1-9]" end, 60)""",
         'bot:connect { screen = "tv" } sees(bot, "ball") assert(not bot.question and not bot:find "stick")')
    server.stop()
    server = serve(short_rounds, "--state", tmp_path / "state", "--hz", 30)
    play(server, tmp_path, join + f'assert(sees(bot, "ball"):children()[1].text == "{NAME}" and not bot.question)')


def test_the_tutorials_steps_add_up_to_a_game_in_which_only_players_score(serve, tmp_path):
    text = (ROOT / "docs/tutorial.md").read_text("utf-8")
    _, balloons, players, scoring, party = re.findall(r"^```lua.*?\n(.*?)^```", text, re.M | re.S)
    server = serve(balloons.replace("  -- Step 4 adds the score here.\n", scoring) + players + party, "--hz", 30)
    pop = """local function pop()
          local stage = sees(bot, "balloon").parent
          local balloon = bot:wait_until(function()
            for _, node in ipairs(stage:children()) do
              if node.name == "balloon" and node.y > 100 and node.y < 400 and node.opacity == 255 then return node end
            end
          end, 60)
          bot:tap(balloon)
          bot:wait(0.3)
        end
        """
    play(server, tmp_path, pop + 'repeat pop() until sees(bot, "score").text ~= "0"',
         pop + 'bot:connect { screen = "tv" } pop() assert(not bot:find "score")')
