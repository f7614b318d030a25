"""Random cases, whose expected values come from model.py. The model itself must give the measured values."""

import importlib.util
import json
import os
import random
import sys
from pathlib import Path

import pytest

from harness import SERVER, run

HERE = Path(__file__).parent
spec = importlib.util.spec_from_file_location("model", HERE / "model.py")
model = importlib.util.module_from_spec(spec)
spec.loader.exec_module(model)

CASES = int(os.environ.get("SCENECAST_MODEL_CASES", 50))
NAMES = "abc"
EASES = [f"{family}_{form}" for family in ("sine", "exponential", "elastic", "back", "bounce")
         for form in ("in", "out", "in_out")]


class Maker(random.Random):
    def seconds(self):
        return self.choice([0, .05, .1, .125, .25, .3, .5, round(self.uniform(.01, .6), 3)])

    def numbers(self, count, size=100):
        return [round(self.uniform(-size, size), 3) for _ in range(count)]

    def leaf(self, reversible, depth):
        how, d = self.choice(["by"] if reversible else ["by", "to"]), self.seconds()
        points = [self.numbers(2) for _ in range(self.randint(2, 5))]
        return self.choice([
            lambda: [f"move_{how}", d, *self.numbers(2)], lambda: [f"bezier_{how}", d, *self.numbers(6)],
            lambda: [f"jump_{how}", d, *self.numbers(3), self.randint(1, 3)],
            lambda: [self.choice(["cardinal_to", "cardinal_by"]), d, points, self.uniform(-1, 1)],
            lambda: [f"catmull_rom_{how}", d, points], lambda: [f"rotate_{how}", d, *self.numbers(1, 800)],
            lambda: [f"scale_{how}", d, *(self.uniform(.8, 1.2) for _ in range(self.randint(1, 2)))],
            lambda: [f"skew_{how}", d, *self.numbers(2, 20)], lambda: [self.choice(["fade_in", "fade_out"]), d],
            lambda: ["blink", d, self.randint(1, 3)], lambda: ["delay", d], lambda: ["place", *self.numbers(2)],
            lambda: ["animate", self.randint(1, 4), d / 4, self.randint(1, 2), self.random() < .5],
            lambda: [self.choice(["show", "hide", "toggle_visibility"])], lambda: ["flip_x", self.random() < .5],
            *[lambda: ["call", f"c{self.randrange(99)}"], lambda: ["call", "op", self.op(depth - 1)]] * 2,
        ])()

    def finite(self, depth, reversible=False):
        if depth <= 0 or self.random() < .2:
            return self.leaf(reversible, depth)

        def child(reverse=reversible):
            return self.finite(depth - 1, reverse)
        return self.choice([
            *[lambda: ["sequence", *(child() for _ in range(self.randint(1, 4)))]] * 3,
            *[lambda: ["spawn", *(child() for _ in range(self.randint(1, 3)))]] * 2,
            lambda: ["repeat_n", child(), self.randint(0, 3)], lambda: ["reverse", child(True)],
            lambda: ["reverse_time", child(True)], lambda: ["targeted", self.choice(NAMES), child()],
            lambda: ["ease", child(), self.choice(EASES)],
            lambda: ["ease", child(), self.choice(["in", "out", "in_out"]), self.choice([.5, 2, 3])],
        ])()

    def action(self, depth):
        action = self.finite(depth)
        if model.duration(action) > .04 and self.random() < .25:
            action = ["forever", action]
        elif self.random() < .05:
            return ["sequence", action, ["remove_self"], ["call", "gone"], ["hide"], ["call", "never"]]
        return ["speed", action, self.choice([0, .5, 1, 3])] if self.random() < .2 else action

    def op(self, depth):
        name, tag = self.choice(NAMES), self.randrange(3)
        return self.choice([
            *[lambda: ["run", name, self.action(depth), tag]] * (6 if depth >= 0 else 0),
            lambda: ["stop_all", name], lambda: ["stop_tag", name, tag], lambda: ["set_speed", name, tag, 2],
            lambda: [self.choice(["pause", "resume", "resume"]), name], lambda: ["set", name, "x", 7],
            lambda: [self.choice(["pause_all", "resume_all", "resume_all"])],
            lambda: ["time_scale", self.choice([0, .5, 1, 1, 2])], lambda: ["unschedule", f"t{tag}"],
            lambda: ["every", f"t{tag}", self.seconds(), self.randint(-1, 3), self.seconds()],
        ])()

    def case(self, name):
        script = [[0, "run", self.choice(NAMES), self.action(4), 0] for _ in range(2)]
        script += sorted(([self.randrange(20), *self.op(3)] for _ in range(6)), key=lambda entry: entry[0])
        return {"name": name, "hz": self.choice([4, 8, 10, 20]), "ticks": 30, "script": script,
                "nodes": [{"name": name, "x": self.numbers(1)[0]} for name in NAMES]}


def through_lua(path, cases):
    path.write_text("".join(json.dumps(case) + "\n" for case in cases), "utf-8")
    result = run(sys.executable, HERE / "through-lua", SERVER, path, timeout=3600)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_server_agrees_with_the_model_on_random_cases(tmp_path):
    cases = []
    for seed in range(CASES):
        case = Maker(seed).case(f"seed {seed}")
        try:
            cases.append(case | {"expect": model.expect(case)})
        except LookupError:
            pass  # the format forbids an op on a removed node
    cases = [case for case in cases if "remove_self" not in json.dumps(case) or not mentions_removed(case)]
    assert len(cases) > CASES / 2
    through_lua(tmp_path / "random.jsonl", cases)


def mentions_removed(case):
    """Building `targeted` on a node that is gone is an error too."""
    text = json.dumps(case["script"])
    return any(f'"targeted", "{name}"' in text and None in node["running"]
               for name, node in case["expect"]["nodes"].items())


@pytest.mark.parametrize("file", ["actions.jsonl", "quirks-actions.jsonl", "edges-actions.jsonl"])
def test_the_model_gives_the_values_of_the_cases(file):
    for case in map(json.loads, (HERE / file).read_text("utf-8").splitlines()):
        if case["expect"].get("rejected"):
            continue
        got = model.expect(case)
        assert got["log"] == case["expect"]["log"], case["name"]
        for name, props in case["expect"]["nodes"].items():
            for prop in props.keys() - {"world", "draw"}:
                tolerance = 1 if prop in ("opacity", "color") else .001 if prop.startswith("scale") else .02
                for want, value in zip(props[prop], got["nodes"][name][prop][::case["expect"]["every"]]):
                    assert value == (want if want is None else pytest.approx(want, abs=tolerance)), case["name"]
