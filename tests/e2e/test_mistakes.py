"""The mistakes that a newcomer makes get a message with their line, which says what to write instead."""

import pytest

from harness import run_bots, run_scene

MISTAKES = {
    "sc:on('join', print)": "'on' is not a method: call it with a dot, as in sc.on(...)",
    "sc:circle { radius = 3 }": "'circle' is not a method: call it with a dot, as in sc.circle(...)",
    "sc.actions:move_by(1, 2, 3)": "'move_by' is not a method: call it with a dot, as in sc.actions.move_by(...)",
    "sc.store:keys()": "'keys' is not a method: call it with a dot, as in sc.store.keys(...)",
    "sc.task(function() sc:wait(1) end)": "'wait' is not a method: call it with a dot, as in sc.wait(...)",
    "sc.after(1, print).cancel()": "'cancel' is a method: call it with a colon, as in timer:cancel(...)",
    "sc.task(function() sc.task(print).cancel() end)": "'cancel' is a method: call it with a colon, as in task:cancel(",
    "sc.stage:on_touch { tap = print }.remove()": "'remove' is a method: call it with a colon, as in handler:remove(",
    "for _ in ipairs(sc.clients) do end": "attempt to index a function value",
    "table.sort { {}, {} }": "attempt to compare two table values",
    # Other errors keep their own words.
    "sc.stage:add {}": "bad argument #1 to 'add' (node expected, got table)",
    "sc.task(3)": "bad argument #1 to 'task' (function expected, got number)",
    "local _ = ('x'):rep {}": "bad argument #1 to 'rep' (number expected, got table)",
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_named_at_its_line(mistake, tmp_path):
    (tmp_path / "main.lua").write_text(f'local sc = require "scenecast"\n{mistake}\n')
    result = run_scene(tmp_path)
    assert result.returncode == 1
    assert f"main.lua:2: {MISTAKES[mistake]}" in result.stderr.splitlines()[0]


@pytest.mark.parametrize("method", ["remove", "detach"])
def test_a_second_node_is_ignored_as_in_1_0_but_with_a_warning(method):
    result = run_scene(f"""local sc = require "scenecast"
        local parent = sc.stage:add(sc.node {{}})
        for _ = 1, 3 do parent:add(sc.node {{}}):{method}(parent) end
        assert(#parent:children() == 0 and parent.parent == sc.stage)""")
    [warning] = result.stderr.splitlines()
    assert result.returncode == 0 and f"main.lua:3: {method} acts on the node before the colon" in warning


def test_a_bot_joins_with_a_key_of_its_own_and_presses_keys_by_their_codes(serve, tmp_path):
    server = serve('''local sc = require "scenecast"
        sc.screen("host", { key = "sesame" })
        sc.on("key", function(client, key)
          if key.down then print(("%s [%s] %s"):format(client.screen, key.name, key.code)) end
        end)''', "--join-key", "crowd")
    run_bots(server.url, tmp_path, '''return function(bot)
          bot:connect { screen = "host", key = "sesame" }
          assert(bot:key "Space" and bot:key "KeyW" and bot:key "Digit1" and bot:tap(1, 1))
        end''', "--key", "crowd")
    for line in ("host [ ] Space", "host [w] KeyW", "host [1] Digit1"):
        server.wait_for(line)
