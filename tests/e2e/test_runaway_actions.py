"""Whatever a scene asks of actions and timers, each tick ends and the show goes on."""

import pytest

from harness import run_scene

HEAD = """
local sc = require "scenecast"
local A, node, count = sc.actions, sc.stage:add(sc.rect {}), 0
local function bump() count = count + 1 end
sc.on("tick", function(tick) if tick == 2 then print(count) end end)
"""

# The scene; the least and most that it may have counted after three ticks; what the log must say.
SCENES = {
    "tiny laps": ("node:run(A.speed(A.forever(A.sequence(A.delay(1e-6), A.call(bump))), 1e6)) sc.time_scale = 1e6",
                  1e4, 3e5, "laps are being skipped"),
    "nested tiny laps": ("local a = A.delay(1e-6) for _ = 1, 50 do a = A.repeat_n(a, 2) end "
                         "node:run(A.sequence(a, A.call(bump))):finish()", 1, 1, "laps are being skipped"),
    "laps of rewound laps": ("node:run(A.forever(A.sequence(A.reverse_time(A.repeat_n(A.delay(0), 500000)), "
                             "A.delay(1e-6), A.call(bump))))", 2, 20, "laps are being skipped"),
    "many instant laps": ("node:run(A.repeat_n(A.call(bump), 100000))", 1e5, 1e5, ""),
    "a chain of runs": ("local again again = A.call(function() bump() node:run(again) end) node:run(again)",
                        3e4, 3.1e4, ""),
    "a chain of large runs": ("local steps = {} for i = 1, 99998 do steps[i] = A.show() end local again "
                              "again = A.sequence(A.sequence(steps), A.call(function() bump() node:run(again) end)) "
                              "node:run(again)", 30, 36, ""),
    "a chain of rewound laps": ("local again again = A.sequence(A.reverse_time(A.repeat_n(A.delay(0), 1e6)), "
                                "A.call(function() bump() node:run(again) end)) node:run(again)", 3, 18, ""),
    "a chain of plays": ("sc.task(function() while true do node:play(A.show()) bump() end end)", 3e4, 3.1e4, ""),
    "a chain of timers": ("local function again() bump() sc.after(0, again) end again()", 3, 3, ""),
    "a short interval": ("sc.every(1e-8, bump)", 2e5, 2.1e5, "timers fire too often"),
    "a counted short interval": ("sc.every(1e-8, bump, { times = 150000 })", 1.5e5, 1.5e5, "timers fire too often"),
}


@pytest.mark.parametrize("name", SCENES)
def test_the_tick_ends(name):
    scene, least, most, warning = SCENES[name]
    result = run_scene(HEAD + scene, ticks=3)
    assert result.returncode == 0, result.stderr
    assert least <= int(result.stdout) <= most
    assert result.stderr.count(warning) == 1 if warning else "often" not in result.stderr


def test_finishing_from_inside_a_finish_does_not_overflow_the_stack():
    result = run_scene(HEAD + """
        local deep
        local stopper = setmetatable({}, { __close = function() node:stop_all() end })
        deep = A.call(function() local _ <close> = stopper node:run(deep):finish() end)
        for _ = 1, 900 do deep = A.sequence(deep) end
        node:run(deep)""", ticks=3)
    assert result.returncode == 1 and "run:finish: too many runs" in result.stderr


def test_an_error_in_a_callback_stops_nothing_else():
    result = run_scene(HEAD + """
        node:run(A.sequence(A.call(function() error "in a call" end), A.call(bump)))
        sc.every(0, function() bump() error "in a timer" end)
        local task = sc.task(function() sc.wait(0) error "in a task" end)
        sc.after(0.02, function() if task.done then bump() end end)""", ticks=3)
    assert result.returncode == 1 and int(result.stdout) == 4
    assert all(f"in a {place}" in result.stderr for place in ("call", "timer", "task"))
