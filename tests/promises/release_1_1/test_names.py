"""Every public name of release 1.1 is still there. names.txt has a line of "OWNER: NAME ..." for each owner."""

from pathlib import Path

from harness import run_scene
from promises.public_names import lua_names, public_names

PINNED = {owner: set(names.split()) for line in Path(__file__).with_name("names.txt").read_text("utf-8").splitlines()
          for owner, names in [line.split(": ")]}
KINDS = "node rect circle sprite label qr path particles video sound stage".split()
EXTENDING_SCENE = """local sc = require "scenecast"
local kind, name = sc.args[1], sc.args[2]
local node, value = sc[kind == "stage" and "new_stage" or kind] {}, "first"
node:extend { [name] = { get = function() return value end, set = function(_, given) value = given end } }
assert(node[name] == "first")
node[name] = "second"
assert(value == "second" and node:set({ [name] = "third" })[name] == "third" and value == "third")
assert(node:extend({ [name] = function() return "called" end })[name](node) == "called")"""


def test_no_name_has_gone():
    today = public_names()
    assert {owner: gone for owner, names in PINNED.items() if (gone := names - today.get(owner, set()))} == {}


def test_a_member_from_extend_wins_over_a_built_in_that_came_after_1_1():
    """A scene of 1.1 may have given a node any name that was free, so `extend` must go on taking each of those."""
    today, failures = lua_names(), {}
    for kind in KINDS:
        owner = f"members of sc.{kind.capitalize()}"
        for name in today[owner] - PINNED[owner] | {"a_name_that_is_free"}:
            result = run_scene(EXTENDING_SCENE, "--", kind, name)
            if result.returncode:
                failures[f"{kind}.{name}"] = result.stderr
    assert failures == {}
