"""Lists the public names that the product has today, as a set of names for each owner.

The Lua names come from annotations/, and tests/e2e/test_api_names.py shows that the programs have exactly those."""

import re
import tempfile
from collections import defaultdict

import yaml

from annotation_reader import merge_classes, read_topics
from api_client import metrics
from harness import BUILD, ROOT, Server, run
from relays import Broker, Relay

TOPICS = read_topics()
CLASSES = merge_classes(TOPICS)
ALIASES = {alias.name: alias.type for topic in TOPICS.values() for alias in topic.aliases}


def quoted_words(type_text):
    """Returns the strings that a type allows, including those of the aliases that it names."""
    return set(re.findall(r'"(\w+)"', re.sub(r"\w+\.\w+", lambda name: ALIASES.get(name[0], ""), type_text)))


def members(class_name, inherited):
    """Yields each member's name, and the strings that it takes."""
    each = CLASSES[class_name]
    for field in each.fields:
        yield field.name, quoted_words(field.type)
    for function in each.functions:
        yield function.name, quoted_words(" ".join([value.type for value in function.parameters] + function.overloads))
    for parent in each.parents if inherited else ():
        yield from members(parent, inherited)


def lua_names(inherited=True):
    """The kinds of node always have their inherited members, since those are the names that `node:extend` refuses."""
    names = defaultdict(set)
    for class_name, each in CLASSES.items():
        is_kind = class_name.startswith("sc.") and "sc.Node" in [class_name, *each.parents]
        for name, words in members(class_name, inherited or is_kind):
            names[f"members of {class_name}"].add(name)
            names[f"values of {class_name}.{name}"].update(words)
    return names


def flag_names():
    return {f"flags of {program.name}": set(re.findall(r"^ +(?:-\w, )?(--[\w-]+)", run(program, "--help").stdout, re.M))
            for name in ("server", "relay", "view", "bot") for program in [BUILD / f"bin/scenecast-{name}"]}


def route_names():
    """tests/e2e/test_http_api.py checks the server's answers against this description."""
    description = yaml.safe_load((ROOT / "docs/openapi.yaml").read_text("utf-8"))
    return ({f"methods of {path}": {method.upper() for method in item.keys() - {"parameters"}}
             for path, item in description["paths"].items()}
            | {f"keys of {name}": set(schema["properties"])
               for name, schema in description["components"]["schemas"].items()})


def metric_names():
    names = defaultdict(set)
    with (tempfile.TemporaryDirectory() as folder, Broker() as broker,
          Server(folder, 'require "scenecast".screen("door", {})', "--nats", broker.url) as server,
          Relay(broker.url) as relay):
        for program, process in (("scenecast-server", server), ("scenecast-relay", relay)):
            for series in metrics(process):
                names[f"metrics of {program}"].add(series.split("{")[0])
                names[f"refusals of {program}"].update(re.findall(r'cause="(\w+)"', series))
    return names


def public_names(inherited=True):
    names = lua_names(inherited) | flag_names() | route_names() | metric_names()
    return {owner: found for owner, found in names.items() if found}
