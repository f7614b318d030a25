"""The running server and bot have exactly the names that annotations/ describes, and docs/lua-api.md lists them."""

import hashlib
import re
import sys
from collections import defaultdict
from pathlib import Path

import pytest

from annotation_reader import merge_classes, read_topics
from api_client import ask
from harness import BOT, ROOT, Server, run

SCENE = Path(__file__).parent / "api_names"
TOPICS = read_topics()
CLASSES = merge_classes(TOPICS)
ALIASES = {alias.name: alias for topic in TOPICS.values() for alias in topic.aliases}

# The server registers its classes under these names. All kinds of node share one class.
REGISTERED = {
    "scenecast": "scenecast", "action": "sc.Action", "compound_action": "sc.Action", "run": "sc.Run",
    "timer": "sc.Timer", "task": "sc.Task", "listener": "sc.Listener", "tick_callback": "sc.Listener",
    "touch": "sc.Touch", "touch_handler": "sc.TouchHandler", "client": "sc.Client", "screen": "sc.Screen",
    "control": "sc.Control", "store": "sc.Store", "json": "sc.JsonModule", "csv": "sc.CsvModule",
    "media": "sc.MediaLibrary", "node": "nodes", "stage": "nodes",
}
NODES = {"sc.Stage", "sc.Sound", "sc.AnyNode"}
# The scene cannot list the keys of these tables, and sc.AnyProps only gathers others.
UNLISTED = {"ui.Stroke", "sc.OfflineList", "sc.AnyProps"}


def lineage(name):
    return {name}.union(*(lineage(parent) for parent in CLASSES[name].parents))


def members(*names):
    return {member.name: member for name in names for each in sorted(lineage(name), key=lambda c: len(lineage(c)))
            for member in CLASSES[each].fields + CLASSES[each].functions if member.name != "[integer]"}


def words_of(type_text):
    return set(re.findall(r'"(\w+)"', ALIASES[type_text].type if type_text in ALIASES else type_text))


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    """Returns the names of each class, and under "CLASS#FIELD" the words that a field takes."""
    asset_id = hashlib.sha256((SCENE / "box.png").read_bytes()).hexdigest()[:32]
    with Server(tmp_path_factory.mktemp("names"), SCENE, "--", asset_id) as server:
        ask(server, "PUT", "media/clip.mp4", (ROOT / "tests/promises/release_1_1/clip.mp4").read_bytes())
        bot = run(BOT, server.url, SCENE / "bot.lua")
        assert "sc.BotNetwork" in bot.stdout, bot.stderr + server.output()
        server.wait_for("names sc.Response", 2)
        server.wait_for("names sc.Wheel")
    names = defaultdict(set)
    for line in server.out + bot.stdout.splitlines():
        if line.startswith("names "):
            _, owner, *words = line.split()
            names[REGISTERED.get(owner.removeprefix("registry:"), owner)].update(words)
    return names


def expected_names(owner, found_names):
    if owner == "events":
        signatures = members("scenecast")["on"]
        return words_of(signatures.parameters[0].type + "".join(signatures.overloads))
    if owner == "nodes":
        return set(members(*NODES))
    if "#" in owner:
        class_name, field = owner.split("#")
        return words_of(members(class_name)[field].type)
    if owner in ALIASES:
        return words_of(owner)
    names = set(members(owner))
    if owner.endswith("Props"):
        # A constructor's error also lists the kind's read-only properties. It leaves out those that hold Lua values.
        node = CLASSES.get(owner.removesuffix("Props"))
        read_only = {field.name for field in node.fields} if node and owner != "sc.StageProps" else set()
        return (names | read_only) - {"data", "ended"} - ({"z"} if owner == "sc.StageProps" else set())
    if owner.startswith("ui.") and owner.endswith("Options"):
        # A widget's error lists its own options, among which may be a property that it checks itself.
        shared = set(members("sc.LabelProps" if owner == "ui.LabelOptions" else "ui.Options"))
        return names - shared | shared & found_names
    return names - set(members("sc.Rect")) if "sc.Node" in lineage(owner) else names


def test_the_programs_and_the_annotations_have_the_same_names(found):
    differences = {}
    for owner, names in found.items():
        expected = expected_names(owner, names)
        if names != expected:
            differences[owner] = {"not annotated": names - expected, "not in the program": expected - names}
    assert differences == {}


def test_every_annotated_class_is_compared(found):
    compared = set().union(*(lineage(name) for name in NODES | found.keys() & CLASSES.keys()))
    assert CLASSES.keys() - compared == UNLISTED


def test_every_name_has_a_description():
    undescribed = [f"{name}.{member.name}" for name, each in CLASSES.items() for member in each.fields + each.functions
                   if not member.description and not (name == "sc.BotNode" and member.name in members(*NODES))]
    undescribed += [name for name, each in (CLASSES | ALIASES).items() if not each.description and "." in name]
    assert undescribed == []


def test_the_api_page_is_up_to_date():
    result = run(sys.executable, "-B", "-X", "utf8", ROOT / "scripts/make-api-page", encoding="utf-8")
    is_current = result.stdout == (ROOT / "docs/lua-api.md").read_text("utf-8")
    assert is_current, f"run `make api-page`\n{result.stderr}"
