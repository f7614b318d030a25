"""Finds the names of the Lua API that the manual does not show.

A name counts as shown only together with its owner:

- in code, in its qualified form, as in `sprite.filter` or `client:ask`. If only one class has a method of that name,
  any variable will do;
- in code, as a key in a call of a function that takes it, as in `sc.sprite { filter = "nearest" }`; or
- as code in the text or the tables of a section of its owner. That is a section whose heading, or a heading above it,
  names the owner, or whose code calls a function that takes or makes the owner.

The functions and fields of `sc` and `ui` count only in the first way."""

import re
from collections import namedtuple
from functools import cache

from annotation_reader import merge_classes, read_topics, variable_of

CLASSES = merge_classes(read_topics())
FENCED = re.compile(r"^ *```.*?\n(.*?)^ *```", re.M | re.S)

# A heading names a class by the class's own name, or by these words.
HEADINGS = {
    "sc.Props": "properties", "sc.Node": "nodes?|tree|properties", "sc.Actions": "actions",
    "sc.SoundProps": "sound|video",
    "sc.GamepadButtons": "gamepads?", "sc.GamepadAxes": "gamepads?", "sc.Gamepad": "gamepads?", "ui.Theme": "theme",
    "sc.TouchHandler": "handlers?", "sc.MediaFile": "media library", "sc.OfflineList": "offline",
    "sc.PageMessages": "notices|wording", "sc.BotNode": "scripts?|nodes? of a bot|a bot's nodes?|mirror",
    "sc.BotQuestion": "scripts?",
    "ui.Options": "widgets?|layout", "ui.Scrolling": "scroll(ing)?", "ui.PlaylistItem": "playlists?",
}
# These tables are values of another table's field, so the functions that take them are those of the other class.
TAKEN_WITH = {"sc.PageMessages": "sc.PageOptions", "ui.Stroke": "ui.InkOptions"}

Section = namedtuple("Section", "headings code inline_code")


def code_in(text):
    return FENCED.findall(text) + inline_code_in(text)


def inline_code_in(text):
    return re.findall(r"`([^`]+)`", FENCED.sub("", text))


def sections_of(page):
    text, headings, start = page.read_text("utf-8") + "\n# ", [], 0
    without_fences = FENCED.sub(lambda block: " " * len(block[0]), text)
    for heading in re.finditer(r"^(#+) (.*)", without_fences, re.M):
        body = text[start:heading.start()]
        yield Section(" / ".join(headings), "\n".join(code_in(body)), "\n".join(inline_code_in(body)))
        headings[len(heading[1]) - 1:], start = [heading[2]], heading.start()


@cache
def heirs(name):
    """Returns the class, and the classes that have its members. A node's own members are not documented by a widget."""
    children = [each.name for each in CLASSES.values() if name in each.parents and each.name[:2] == name[:2]
                and not each.name.startswith("sc.Any")]
    return {name}.union(*map(heirs, children))


@cache
def calls_of(name):
    """Returns a pattern for the functions that take the class or make it, such as `sc.sprite` or `:on_touch`."""
    types = heirs(TAKEN_WITH.get(name, name))
    calls = [re.escape(f":{function.name}" if function.is_method else f"{variable_of(owner)}.{function.name}")
             for owner, each in CLASSES.items() for function in each.functions
             if any(value.type.rstrip("?[]") in types for value in function.parameters + function.results)]
    return f"(?:{'|'.join(calls) or '(?!)'})\\b"


@cache
def owners_of_method(method):
    return [name for name, each in CLASSES.items() for function in each.functions if function.name == method]


def arguments_in(code, calls):
    """Yields the text between the brackets of each of those calls."""
    for call in re.finditer(calls + r" ?[({]", code):
        depth, end = 1, call.end()
        while depth and end < len(code):
            depth += (code[end] in "({") - (code[end] in ")}")
            end += 1
        yield code[call.end():end]


def is_about(section, name):
    words = HEADINGS.get(name) or "|".join(variable_of(heir).removesuffix("s") + "s?" for heir in heirs(name))
    return re.search(rf"\b({words})\b", section.headings, re.I) or re.search(calls_of(name), section.code)


def shown_names(name, sections):
    code = "\n".join(section.code for section in sections)
    variables = "|".join(re.escape(variable_of(heir)) for heir in heirs(name))
    shown = set(re.findall(rf"\b(?:{variables})[.:](\w+)", code))
    if name in ("scenecast", "ui"):
        return shown
    shown.update(method for method in re.findall(r"[\w)]:(\w+)", code) if owners_of_method(method) == [name])
    shown.update(re.findall(r"(\w+) =(?!=)", " ".join(arguments_in(code, calls_of(name)))))
    for section in sections:
        if is_about(section, name):
            shown.update(re.findall(r"(?<![\w./-])(?<!\w:)\w+", section.inline_code))
    return shown


def undocumented_names(pages):
    """Returns each as "CLASS.NAME". A field that a bot's node shares with a scene's is documented for the scene."""
    sections = [section for page in pages for section in sections_of(page)]
    return [f"{name}.{member.name}" for name, each in CLASSES.items() for shown in [shown_names(name, sections)]
            for member in each.fields + each.functions
            if member.name not in shown and member.name != "[integer]" and member.description]
