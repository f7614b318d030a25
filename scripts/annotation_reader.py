"""Reads annotations/*.lua, which describe the Lua API to the Lua language server.

scripts/make-api-page and the tests of the API use it. It knows the part of LuaLS's syntax that those files use."""

import re
from dataclasses import dataclass, field
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "annotations"


@dataclass
class Value:
    """A field of a class, or a parameter or a result of a function."""

    name: str
    type: str
    description: str
    optional: bool = False


@dataclass
class Function:
    name: str
    description: str
    is_method: bool
    parameters: list[Value]
    results: list[Value]
    overloads: list[str]


@dataclass
class Class:
    """The part of a class that one file declares."""

    name: str
    parents: list[str]
    description: str
    fields: list[Value] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)


@dataclass
class Alias:
    name: str
    type: str
    description: str


@dataclass
class Topic:
    """One file. Its second line is "-- TITLE: PAGE, ...", where the pages are those of the manual."""

    title: str
    pages: list[str]
    classes: list[Class] = field(default_factory=list)
    aliases: list[Alias] = field(default_factory=list)


def split_type(text: str) -> tuple[str, str]:
    """Returns the type that starts the text, and the words after it."""
    depth = 0
    for at, character in enumerate(text):
        depth += (character in "([{<") - (character in ")]}>")
        if character == " " and depth == 0 and text[at - 1] not in ":,":
            return text[:at], text[at + 1:]
    return text, ""


def read_named_value(text: str, description: str = "") -> Value:
    name, _, rest = text.partition(" ")
    value_type, words = split_type(rest)
    return Value(name.rstrip("?"), value_type, words or description, name.endswith("?"))


def read_results(text: str) -> list[Value]:
    """Reads "TYPE [NAME [DESCRIPTION]]", or several of "TYPE NAME" with commas between them."""
    parts = text.split(", ") if re.fullmatch(r"\w+ \w+(, \w+ \w+)+", text) else [text]
    return [Value(name, value_type, description) for value_type, words in map(split_type, parts)
            for name, _, description in [words.partition(" ")]]


def read_function(name: str, separator: str, description: str, tags: list[tuple[str, str]]) -> Function:
    parameters = [read_named_value(text) for tag, text in tags if tag == "param"]
    takes_self = bool(parameters) and parameters[0].name == "self"
    return Function(name, description, separator == ":" or takes_self, parameters[1:] if takes_self else parameters,
                    [result for tag, text in tags if tag == "return" for result in read_results(text)],
                    [text for tag, text in tags if tag == "overload"])


def read_topic(path: Path) -> Topic:
    lines = path.read_text("utf-8").splitlines()
    heading = re.fullmatch(r"-- (.+): ([\w.#, -]+)", lines[1])
    if not heading:
        raise ValueError(f'{path}:2: expected "-- TITLE: PAGE, ..."')
    topic = Topic(heading[1], heading[2].split(", "))
    tables: dict[str, Class] = {}
    prose: list[str] = []
    tags: list[tuple[str, str]] = []
    for line in lines[2:]:
        description = " ".join(prose)
        if match := re.fullmatch(r"---@class ([\w.]+)(?:: (.*))?", line):
            topic.classes.append(Class(match[1], match[2].split(", ") if match[2] else [], description))
        elif match := re.fullmatch(r"---@field (.*)", line):
            topic.classes[-1].fields.append(read_named_value(match[1], description))
        elif match := re.fullmatch(r"---@alias (\S+) ?(.*)", line):
            topic.aliases.append(Alias(match[1], match[2], description))
        elif match := re.match(r"---\| (\S+)", line):
            topic.aliases[-1].type += ("|" if topic.aliases[-1].type else "") + match[1]
        elif match := re.fullmatch(r"---@(\w+) ?(.*)", line):
            tags.append((match[1], match[2]))
            continue
        elif line.startswith("---"):
            prose.append(line[3:])
            continue
        elif match := re.fullmatch(r"local (\w+) = \{\}", line):
            tables[match[1]] = topic.classes[-1]
        elif match := re.match(r"function (\w+)([.:])(\w+)", line):
            tables[match[1]].functions.append(read_function(match[3], match[2], description, tags))
        prose, tags = [], []
    return topic


def read_topics() -> dict[str, Topic]:
    """Returns each file's declarations, by the file's name without `.lua`."""
    return {path.stem: read_topic(path) for path in sorted(FOLDER.glob("*.lua"))}


def merge_classes(topics: dict[str, Topic]) -> dict[str, Class]:
    """Returns each class with the members that all the files give it."""
    classes: dict[str, Class] = {}
    for part in (part for topic in topics.values() for part in topic.classes):
        whole = classes.setdefault(part.name, Class(part.name, [], ""))
        whole.description = whole.description or part.description
        whole.parents += part.parents
        whole.fields += part.fields
        whole.functions += part.functions
    return classes


# A script calls the values of these classes by another name than the class's own.
VARIABLES = {
    "scenecast": "sc", "sc.Actions": "A", "sc.Props": "node", "sc.ShapeProps": "rect", "sc.Store": "sc.store",
    "sc.JsonModule": "sc.json", "sc.CsvModule": "sc.csv", "sc.MediaLibrary": "sc.media", "sc.MediaFile": "file",
    "sc.TouchHandler": "handler", "sc.Gamepad": "pad", "sc.GamepadButtons": "pad.buttons", "sc.GamepadAxes": "pad.axes",
    "sc.BotNode": "node", "sc.BotQuestion": "bot.question", "ui.Theme": "ui.theme", "ui.Scrolling": "scroll",
    "ui.IdleTimer": "idle",
}


def variable_of(class_name: str) -> str:
    """Returns what the manual calls a value of the class: `sprite` for both sc.Sprite and sc.SpriteProps."""
    return VARIABLES.get(class_name) or class_name.rpartition(".")[2].removesuffix("Props").lower()
