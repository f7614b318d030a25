"""semantics.md's actions, manager and timers, written plainly and slowly. It shares nothing with the engine."""

import math

SLACK = 1e-9
DEFAULTS = {"x": 0, "y": 0, "rotation": 0, "scale_x": 1, "scale_y": 1, "skew_x": 0, "skew_y": 0, "opacity": 255,
            "color": [255, 255, 255], "visible": True, "flip_x": False, "flip_y": False, "frame": 0}


def clamp(value, low=0, high=1):
    return max(low, min(high, value))


def bounce_out(p):
    q = 2.75 * p
    return q * q if q < 1 else (q - 1.5) ** 2 + .75 if q < 2 else (q - 2.25) ** 2 + .9375 if q < 2.5 \
        else (q - 2.625) ** 2 + .984375


def ease(name, p, param=.3):
    if p <= 0 or p >= 1:
        return clamp(p)
    if name in ("out", "exponential_in"):
        return p ** (1 / param) if name == "out" else 2 ** (10 * (p - 1)) - .001
    k = 1.70158 * (1.525 if name == "back_in_out" else 1)
    inward = {"in": lambda t: t ** param, "sine": lambda t: 1 - math.cos(math.pi * t / 2),
              "exponential": lambda t: 2 ** (10 * (t - 1)), "back": lambda t: t * t * ((k + 1) * t - k),
              "elastic": lambda t: 2 ** (10 * (t - 1)) * math.cos(2 * math.pi * (t - 1) / param),
              "bounce": lambda t: 1 - bounce_out(1 - t)}[name.split("_")[0]]
    if name.endswith("in_out"):
        return inward(2 * p) / 2 if p < .5 else 1 - inward(2 - 2 * p) / 2
    return inward(p) if name.endswith("in") else 1 - inward(1 - p)


def duration(a):
    name, *args = a
    if name in ("sequence", "spawn"):
        return (sum if name == "sequence" else max)(map(duration, args))
    if name in ("ease", "reverse", "reverse_time", "targeted", "repeat_n"):
        return duration(args[name == "targeted"]) * (args[1] if name == "repeat_n" else 1)
    if name in ("forever", "speed", "follow"):
        return math.inf
    return math.prod(args[:3]) if name == "animate" else 0 if name in Instant.NAMES else args[0]


def reverse(a):
    name, *args = a
    swaps = {"fade_in": "fade_out", "fade_out": "fade_in", "show": "hide", "hide": "show"}
    if name in ("move_by", "rotate_by", "skew_by", "tint_by", "jump_by"):
        return [name, args[0], *(-v for v in args[1:3 if name == "jump_by" else 4]), *args[3:] * (name == "jump_by")]
    if name == "scale_by":
        return [name, args[0], *(1 / v for v in args[1:])]
    if name == "bezier_by":
        d, ax, ay, bx, by, x, y = args
        return [name, d, bx - x, by - y, ax - x, ay - y, -x, -y]
    if name.startswith(("cardinal", "catmull")):
        points = args[1]
        less = [points[0][i] + points[-1][i] if name.endswith("by") else 0 for i in (0, 1)]
        return [name, args[0], [[x - less[0], y - less[1]] for x, y in points[::-1]], *args[2:]]
    if name == "animate":
        return [name, *args[:4], *["backwards"] * (len(args) == 4)]
    if name == "sequence":
        return [name, *map(reverse, args[::-1])]
    if name == "spawn":
        gaps = [duration(a) - duration(child) for child in args]
        return [name, *(["sequence", ["delay", gap], reverse(child)] if gap > SLACK else reverse(child)
                        for gap, child in zip(gaps, args))]
    if name == "ease":
        family, _, form = args[1].partition("_")
        other = {"in": f"{family}_out", "out": f"{family}_in"}.get(form) if family != "in" else None
        return [name, reverse(args[0]), other or args[1], *([1 / args[2]] if not form else args[2:])]
    if name in ("repeat_n", "forever", "speed"):
        return [name, reverse(args[0]), *args[1:]]
    if name in ("reverse", "reverse_time", "targeted"):
        return [name, args[0], reverse(args[1])] if name == "targeted" else \
            reverse(reverse(args[0])) if name == "reverse" else args[0]
    return [name, not args[0]] if name.startswith("flip") else [swaps.get(name, name), *args]


class Action:
    """Making one starts it."""

    def __init__(self, a, node, run):
        self.name, self.args, self.node, self.run, self.length = a[0], a[1:], node, run, duration(a)
        self.start()

    def start(self):
        self.before = dict(self.node)

    def progress(self, t):
        return t / self.length if self.length else 1

    def seek(self, t):
        pass

    def finish(self):
        pass


class Position(Action):
    shown = 0j

    def curve(self, p):
        less = complex(self.before["x"], self.before["y"]) if self.name.endswith("to") else 0
        if self.name.startswith(("cardinal", "catmull")):
            points = [complex(*point) - less for point in self.args[1]]
            m, s = len(points) - 1, (1 - (self.args[2] if self.args[2:] else .5)) / 2
            i = min(math.floor(clamp(p) * m), m - 1)
            u, (a, b, c, d) = clamp(p) * m - i, (points[clamp(i + k, 0, m)] for k in (-1, 0, 1, 2))
            return (2 * u**3 - 3 * u**2 + 1) * b + (u**3 - 2 * u**2 + u) * s * (c - a) + \
                (3 * u**2 - 2 * u**3) * c + (u**3 - u**2) * s * (d - b)
        points = [complex(x, y) - less for x, y in zip(self.args[1::2], self.args[2::2])]
        if self.name.startswith("jump"):
            u = clamp(p) * self.args[4] % 1
            return points[0] * clamp(p) + 4j * self.args[3] * u * (1 - u)
        if self.name.startswith("move"):
            return points[0] * p
        return 3 * (1 - p)**2 * p * points[0] + 3 * (1 - p) * p**2 * points[1] + p**3 * points[2]

    def seek(self, t):
        offset = self.curve(self.progress(t))
        self.node["x"] += (offset - self.shown).real
        self.node["y"] += (offset - self.shown).imag
        self.shown = offset


class Overwrite(Action):
    def seek(self, t):
        p, (what, how), amounts = self.progress(t), self.name.split("_"), self.args[1:]
        if what == "tint":
            self.node["color"] = [int(clamp(v + (c if how == "by" else c - v) * p, 0, 255))
                                  for v, c in zip(self.before["color"], amounts)]
        elif what == "fade":
            v, to = {"in": (0, 255), "out": (255, 0)}.get(how) or (self.before["opacity"], amounts[0])
            self.node["opacity"] = int(clamp(v + (to - v) * p, 0, 255))
        elif what == "rotate":
            v = self.before["rotation"] if how == "by" else math.fmod(self.before["rotation"], 360)
            turn = amounts[0] if how == "by" else amounts[0] - v
            while how == "to" and abs(turn) > 180:
                turn -= math.copysign(360, turn)
            self.node["rotation"] = v + turn * p
        else:
            for axis, s in (("_x", amounts[0]), ("_y", amounts[-1])):
                v = self.before[what + axis]
                self.node[what + axis] = v + (s - v if how == "to" else s if what == "skew" else v * s - v) * p


class Steps(Action):
    showing = True

    def seek(self, t):
        t, self.showing = clamp(t, 0, self.length), True
        if self.name == "blink":
            period = self.length / self.args[1]
            self.node["visible"] = period > 0 and (t + SLACK) % period > period / 2 + 2 * SLACK
        else:
            n = self.args[0]
            frame = n - 1 if t >= self.length - SLACK else math.floor((t + SLACK) / self.args[1]) % n
            self.node["frame"] = n - 1 - frame if self.args[4:] else frame

    def finish(self):
        if self.showing and (self.name == "blink" or self.args[3]):
            prop = "visible" if self.name == "blink" else "frame"
            self.node[prop] = self.before[prop]
        self.showing = False


class Instant(Action):
    NAMES = ("show", "hide", "toggle_visibility", "place", "flip_x", "flip_y", "remove_self", "call")
    acted = False

    def seek(self, t):
        if self.acted:
            return
        self.acted, scene = True, self.run.scene
        if self.name == "call":
            scene.log.append([scene.tick, self.args[0]])
            if self.args[1:]:
                scene.perform(*self.args[1])
        elif self.name == "remove_self":
            scene.perform("remove", self.node["name"])
        elif self.name == "place":
            self.node["x"], self.node["y"] = self.args
        elif self.args:
            self.node[self.name] = self.args[0]
        else:
            self.node["visible"] = self.name == "show" or self.name != "hide" and not self.node["visible"]


class Sequence(Action):
    """Also repeat_n and forever, which are sequences of copies."""

    def start(self):
        self.parts = self.args if self.name == "sequence" else self.args[:1] * (self.args[1:] or [1])[0]
        self.started, self.at = [], 0
        if self.name != "sequence" and self.parts:
            self.child()

    def child(self):
        if self.at == len(self.started):
            self.started.append(start(self.parts[self.at], self.node, self.run))
        return self.started[self.at]

    def seek_child(self, t):
        self.child().seek(t)
        if self.run.stopped and self.name == "sequence" and self.child().name == "remove_self":
            for part in self.parts[self.at + 1:]:
                if part[0] != "call":
                    break
                start(part, self.node, self.run).seek(0)
        return not self.run.stopped

    def seek(self, t):
        t = clamp(t, 0, self.length) if self.name == "repeat_n" else t
        while self.parts:
            if self.name == "forever" and self.at + 1 == len(self.parts):
                self.parts.append(self.args[0])
            begins, length = sum(map(duration, self.parts[:self.at])), duration(self.parts[self.at])
            back = max(t, 0) < begins - SLACK
            if not back and (max(t, 0) < begins + length - SLACK or self.at + 1 == len(self.parts)):
                local = next((end for end in (length, 0) if abs(t - begins - end) <= SLACK), t - begins)
                self.seek_child(max(local, 0) if self.at else local)
                return
            if not self.seek_child(0 if back else length):
                return
            self.child().finish()
            self.at += -1 if back else 1

    def finish(self):
        if self.at < len(self.started):
            self.started[self.at].finish()


class Spawn(Action):
    def start(self):
        self.children, self.done = [start(a, self.node, self.run) for a in self.args], set()

    def seek(self, t):
        for child in self.children:
            if self.run.stopped:
                return
            if child.length > self.length - SLACK or max(t, 0) < child.length - SLACK:
                self.done.discard(child)
                child.seek(child.length if t == self.length else t)
            elif child not in self.done:
                self.done.add(child)
                child.seek(child.length)
                child.finish()

    def finish(self):
        for child in self.children:
            child.finish()


class Wrapper(Action):
    def start(self):
        node = self.run.scene.nodes[self.args[0]] if self.name == "targeted" else self.node
        self.child = start(self.args[self.name == "targeted"], node, self.run)

    def seek(self, t):
        if self.name == "ease":
            t = self.length * ease(self.args[1], self.progress(t), *self.args[2:])
        self.child.seek(self.length - t if self.name == "reverse_time" else t)

    def finish(self):
        self.child.finish()


class Follow(Action):
    def seek(self, t):
        subject, bounds = self.run.scene.nodes[self.args[0]], self.args[1:]
        if subject.get("removed"):
            self.length = 0
        elif not any(bounds) or bounds[2] > 960 or bounds[3] > 640:
            for i, (axis, window) in enumerate((("x", 960), ("y", 640))):
                low, high = (window - bounds[i] - bounds[i + 2], -bounds[i]) if any(bounds) else (-math.inf, math.inf)
                self.node[axis] = (low + high) / 2 if low > high else clamp(window / 2 - subject[axis], low, high)


def start(a, node, run):
    if a[0] == "reverse":
        return start(reverse(a[1]), node, run)
    kinds = {Position: "move jump bezier cardinal catmull", Overwrite: "rotate scale skew fade tint",
             Steps: "blink animate", Sequence: "sequence repeat forever", Spawn: "spawn", Follow: "follow",
             Wrapper: "ease reverse targeted speed", Action: "delay"}
    return next((k for k, names in kinds.items() if a[0].split("_")[0] in names.split()), Instant)(a, node, run)


class Run:
    def __init__(self, scene, node, a, tag):
        self.scene, self.tag, self.time, self.stopped = scene, tag, None, False
        self.action = start(a, node, self)
        self.rate = self.action.args[1] if self.action.name == "speed" else 1

    def step(self, dt):
        """Returns whether it has ended."""
        self.time = 0 if self.time is None else self.time + dt * self.rate
        played = self.action.child if self.action.name == "speed" else self.action
        played.seek(played.length if self.time >= played.length - SLACK else self.time)
        return self.time >= played.length - SLACK


class Scene:
    def __init__(self, case):
        self.nodes = {node["name"]: DEFAULTS | node for node in case["nodes"]}
        self.runs = {name: [] for name in self.nodes}
        self.order, self.turn, self.paused, self.remembered = [], None, set(), set()
        self.timers, self.log, self.tick, self.time_scale = [], [], 0, 1

    def stop(self, name, runs):
        for run in list(runs):
            run.stopped = True
            self.runs[name].remove(run)
            run.action.finish()
        if not self.runs[name] and name != self.turn:
            self.order = [None if other == name else other for other in self.order]

    def perform(self, op, name=None, *args):
        if op in ("every", "unschedule"):
            return self.schedule(name, *args)
        if self.nodes.get(name, {}).get("removed") and op != "remove":
            raise LookupError("an op names a removed node")
        tagged = [run for run in self.runs.get(name, ()) if args and run.tag == args[0]][:1]
        if op == "run":
            self.order += [name] * (name not in self.order)
            self.runs[name].append(Run(self, self.nodes[name], args[0], args[1] if args[1:] else None))
        elif op in ("stop_all", "stop_tag"):
            self.stop(name, tagged if args else self.runs[name])
        elif op == "set_speed" and tagged:
            tagged[0].rate = args[1]
        elif op == "remove":
            for child in [child for child, node in self.nodes.items() if node.get("parent") == name]:
                self.perform("remove", child)
            self.stop(name, self.runs[name])
            self.nodes[name]["removed"] = True
        elif op == "set":
            self.nodes[name][args[0]] = args[1]
        elif op == "time_scale":
            self.time_scale = name
        elif op == "pause_all":
            self.remembered = {other for other, runs in self.runs.items() if runs} - self.paused
            self.paused |= self.remembered
        elif op == "resume_all":
            self.paused, self.remembered = self.paused - self.remembered, set()
        elif op in ("pause", "resume"):
            self.paused = self.paused | {name} if op == "pause" else self.paused - {name}

    def schedule(self, label, interval=None, repeat=-1, delay=0):
        live = [timer for timer in self.timers if timer["label"] == label and timer["left"]]
        for timer in live:
            timer.update({"left": 0} if interval is None else {"interval": interval})
        if not live and interval is not None:
            self.timers.append({"label": label, "interval": interval, "delay": delay, "left": repeat + 1 or -1})

    def step_actions(self, dt):
        place = 0
        while place < len(self.order):
            name = self.turn = self.order[place]
            place, stepped = place + 1, []
            if name is None or name in self.paused:
                continue
            while run := next((run for run in self.runs[name] if run not in stepped), None):
                stepped.append(run)
                if run.step(dt) and not run.stopped:
                    self.stop(name, [run])
            self.turn = None
            self.stop(name, [])
        self.turn = None

    def step_timer(self, timer, dt):
        if "clock" not in timer:
            timer["clock"] = 0
            return
        timer["clock"] += dt
        while timer["left"] and timer["clock"] >= (period := timer["delay"] or timer["interval"]) - SLACK:
            self.log.append([self.tick, timer["label"]])
            timer.update(clock=timer["clock"] - period if period else 0, delay=0, left=timer["left"] - 1)
            if not timer["interval"]:
                return


def expect(case):
    """What FORMAT.md calls `expect`, sampled at every tick."""
    scene = Scene(case)
    samples = {name: {prop: [] for prop in (*DEFAULTS, "running")} for name in scene.nodes}
    for scene.tick in range(case["ticks"]):
        for tick, *op in case["script"]:
            if tick == scene.tick:
                scene.perform(*op)
        dt = scene.time_scale / case["hz"]
        scene.step_actions(dt)
        for timer in scene.timers:
            scene.step_timer(timer, dt)
        for name, node in scene.nodes.items():
            for prop, values in samples[name].items():
                values.append(None if node.get("removed") else node.get(prop, len(scene.runs[name])))
    return {"every": 1, "nodes": samples, "log": scene.log}
