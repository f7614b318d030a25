"""The mirrors of a viewer that was deployed with 1.1, written from that release's docs/protocol.md.

They stand for the screens that nobody upgrades. Both give a stage's nodes in the terms of the JSON form."""

from promises.release_1_0 import viewer_1_0
from promises.release_1_0.viewer_1_0 import ANGLE, MASK, Motion, entries, term, tokens, wrap

CHANNELS = dict(enumerate([  # name, initial value, units in 1
    ("alpha", 255, 256), ("stroke_alpha", 255, 256), ("trim_start", 0, 2**24), ("trim_end", 1, 2**24),
    ("start_angle", 0, ANGLE), ("sweep", 360, 2**15), ("slice_left", 0, 8192), ("slice_top", 0, 8192),
    ("slice_right", 0, 8192), ("slice_bottom", 0, 8192), ("volume", 1, 2**24)], 20))
INITIAL = {channel: int(initial * units) for channel, (_, initial, units) in CHANNELS.items()}
KINDS = [*viewer_1_0.KINDS, "path", "particles", "video", "sound"]
FLAGS = dict(enumerate(["flatten", "masked", "is_mask", "button"], 5))
ALL_FLAGS = dict(enumerate(viewer_1_0.FLAGS)) | FLAGS
ROLES = dict(enumerate(["style", "gradient", "alt", "media", "shown"], 25))
STYLE = {"blend": ["normal", "add", "multiply", "screen"], "filter": ["smooth", "nearest"],
         "cap": ["butt", "round", "square"], "join": ["miter", "round", "bevel"], "fill_rule": ["nonzero", "evenodd"]}
FORMATS = ["mp4", "webm", "wav", "mp3", "ogg", "flac"]
# The JSON form leaves these out of a new node while they have these values.
DEFAULTS = ({name: initial for name, initial, _ in CHANNELS.values()} | dict.fromkeys(FLAGS.values(), False)
            | dict.fromkeys(ROLES.values()))


def signed(u):
    return u >> 1 ^ -(u & 1)


def levels(color):
    return list(color.to_bytes(4, "big"))


def follow_steps(points, steps):
    for step in steps:
        dx, dy = step if isinstance(step, list) else (signed(step >> 16), signed(step & 65535))
        x, y = points[-1] if points else (0, 0)
        points.append((x + dx, y + dy))
    return points


class Additions:
    """What 1.1 added to a node."""

    def __init__(self):
        self.true_kind, self.p, self.moving, self.roles = 0, dict(INITIAL), {}, dict.fromkeys(ROLES, 0)


class BinaryMirror(viewer_1_0.BinaryMirror):
    def additions(self, slot):
        return vars(self.slots[slot]).setdefault("additions", Additions())

    def apply(self, name, stream, tick, *sections):
        sections = [section for section in sections if isinstance(section, list) and section]
        if name == "key":
            super().apply(name, stream, tick)
        for node in map(self.additions, self.slots):
            for channel, motion in node.moving.items():
                node.p[channel] = wrap(node.p[channel] + motion.advance())
        for code, *fields in sections:
            if code == 5:
                self.resources[fields[0]] = [code, *fields[1:4], follow_steps([], fields[4])]
            elif code in (6, 7, 8, 9):
                self.resources[fields[0]] = [code, *fields[1:]]
            elif code == 15:
                follow_steps(self.resources[fields[0]][4], fields[1:])
        super().apply("delta", stream, tick, *sections)
        for code, *fields in sections:
            if code == 24:
                for slot, kind in entries(fields, 2):
                    self.additions(slot).true_kind = kind
            elif code in ROLES:
                for slot, resource in entries(fields, 2):
                    self.additions(slot).roles[code] = resource
            elif code // 8 - 4 in CHANNELS and code % 8 <= 4:
                self.move_addition(code // 8 - 4, code % 8, fields)

    def move_addition(self, channel, operation, fields):
        if operation == 4:
            for slot, *state in entries(fields, 4):
                self.additions(slot).moving[channel] = Motion(*state)
            return
        previous = INITIAL[channel]
        for slot, u in tokens(*fields):
            p, moving = self.additions(slot).p, self.additions(slot).moving
            if operation == 1:
                moving.setdefault(channel, Motion()).step = 2**u
            elif operation == 2:
                p[channel] = wrap(p[channel] + moving.setdefault(channel, Motion()).fix(u))
            else:
                p[channel] = previous = wrap((p[channel] if operation else previous) + signed(u))
                moving.pop(channel, None)

    def second_hash(self):
        terms = []
        for slot, node in self.slots.items():
            added = self.additions(slot)
            values = [node.flags & 480, added.true_kind, *(added.roles[code] for code in ROLES)]
            terms += [term(slot, key, value) for key, value in enumerate(values) if value]
            terms += [term(slot, channel, p) for channel, p in added.p.items() if p != INITIAL[channel]]
        for resource, (code, *fields) in self.resources.items():
            if code == 5:
                x, y = fields[3][-1] if fields[3] else (0, 0)
                terms.append(term(resource, 16, len(fields[3]) + 257 * x + 65537 * y))
        return sum(terms) & MASK

    def content(self, resource):
        code, *fields = self.resources.get(resource, [0])
        if code == 2:
            content = super().content(resource)
            for picture, numbers in zip(content["pictures"], fields[1]):
                picture.update(zip(["finest", "coarsest"], numbers[10:]))
            return content | ({"playing": False} if fields[2:3] == [1] else {})
        if code == 3:
            assert all(self.resources[glyph % 2**22][0] == 1 for glyph in fields[2][::3])
            return {"text": fields[0], "size": fields[1]}
        if code == 5:
            flags, shift, verbs, points = fields
            return {"verbs": "".join("MLQCZ"[verb] for verb in verbs), "closed": bool(flags & 1),
                    "smooth": bool(flags & 2), "points": [[x / 2**shift, y / 2**shift] for x, y in points]}
        if code == 6:
            blur, x, y, color, dash = fields[5:10]
            return ({name: values[index if index < len(values) else 0]
                     for (name, values), index in zip(STYLE.items(), fields)} | {"dash": dash}
                    | ({"shadow": {"blur": blur, "x": x, "y": y, "color": levels(color)}} if color else {}))
        if code == 7:
            stops = [[offset, levels(color)] for offset, color in zip(fields[2][::2], fields[2][1::2])]
            return {"radial": bool(fields[0]), "angle": fields[1], "stops": stops}
        if code == 8:
            return fields[0]
        if code == 9:
            (asset, file_format, duration, tracks, *_), _take, tick, position, rate, _volume, flags = fields[:7]
            return {"asset": asset.hex(), "format": FORMATS[file_format], "duration": duration, "tick": tick,
                    "has_video": bool(tracks & 1), "has_audio": bool(tracks & 2), "position": position, "rate": rate,
                    "loop": bool(flags & 1), "once": bool(flags & 2)}
        return super().content(resource)

    def describe(self, slot, node):
        added = self.additions(slot)
        kind = added.true_kind or node.kind
        return {"kind": KINDS[kind if kind < len(KINDS) else 0], "parent": node.parent if slot else None, "z": node.z,
                "arrival": node.arrival, "name": node.name or None, "frame": node.frame,
                "content": self.content(node.content),
                **{flag: bool(node.flags >> bit & 1) for bit, flag in ALL_FLAGS.items()},
                **{name: p / units for p, (name, _, units) in zip(node.p, viewer_1_0.CHANNELS)},
                **{name: added.p[channel] / units for channel, (name, _, units) in CHANNELS.items()},
                **{role: self.content(added.roles[code]) for code, role in ROLES.items()}}

    @property
    def nodes(self):
        return {slot: self.describe(slot, node) for slot, node in self.slots.items()}


class JsonMirror(viewer_1_0.JsonMirror):
    def apply(self, name, stream, tick, frame, *_):
        super().apply(name, stream, tick, frame)
        for slot in (node["id"] for node in frame.get("nodes", ())):
            node = self.nodes[slot] = DEFAULTS | self.nodes[slot]
            if appended := node.pop("appended", None):
                node["content"] = node["content"] | {"points": node["content"]["points"] + appended}
