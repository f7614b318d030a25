"""A bot script of release 1.1 that uses every input keeps working, and its secret keeps giving the same uid."""

from pathlib import Path

from api_client import ask
from harness import run_bots

BOT_SCRIPT = """return function(bot)
  bot:connect { secret = "one device" }
  assert(bot:key "PageDown" and bot:type "hi" and bot:wheel("list", 0, 30) and bot:gamepad { a = true, left_x = 1 })
  bot:drag(960, 500, 960, 700, 0.2)
  assert(bot:wait_until(function() return bot.question end).label == "Name?")
  bot:answer "Zoë"
  bot:wait(60)
end"""


def test_every_input(serve, tmp_path):
    server = serve(Path(__file__).with_name("test_input.lua"))
    run_bots(server.url, tmp_path, BOT_SCRIPT)
    server.wait_for("gamepad", 2)
    assert {"join\t7741a7ef02f7949c5e032d6f5ee7329f\tfalse\t1\t", "dismissed\tnil", "answer\tZoë", "text\thi",
            "wheel 0 30 true", "handed over",
            "key\tPageDown\tPageDown\ttrue\tfalse\tfalse\tfalse\tfalse", "gamepad\t1\ttrue\ttrue\t1"} <= set(server.out)
    [ban] = ask(server, "GET", "bans").json["bans"]
    assert ban["reason"] == "enough" and ban["seconds_left"] <= 60
    assert ask(server, "DELETE", f"bans/{ban['uid']}").status == 204
