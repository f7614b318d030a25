"""The mirrors of a viewer that was deployed with 1.0, written from that release's docs/protocol.md.

They stand for the screens that nobody upgrades. Both give a stage's nodes in the terms of the JSON form."""

import struct

ANGLE = 2**23 / 360
CHANNELS = [  # name, initial value, units in 1
    ("x", 0, 8192), ("y", 0, 8192), ("rotation", 0, ANGLE), ("scale_x", 1, 2**18), ("scale_y", 1, 2**18),
    ("opacity", 255, 256), ("skew_x", 0, ANGLE), ("skew_y", 0, ANGLE), ("anchor_x", 0.5, 2**20),
    ("anchor_y", 0.5, 2**20), ("width", 0, 8192), ("height", 0, 8192), ("red", 255, 256), ("green", 255, 256),
    ("blue", 255, 256), ("corner_radius", 0, 8192), ("stroke", 0, 8192), ("stroke_red", 255, 256),
    ("stroke_green", 255, 256), ("stroke_blue", 255, 256)]
INITIAL = [int(initial * units) for _, initial, units in CHANNELS]
KINDS = ["node", "stage", "rect", "circle", "sprite", "label", "qr"]
FLAGS = ["visible", "flip_x", "flip_y", "clip", "filled"]
PICTURE = ["asset", "x", "y", "width", "height", "turns", "left", "top", "whole_width", "whole_height"]
MASK = 2**32 - 1


def wrap(number):
    return (number + 2**31 & MASK) - 2**31


def divide(a, b):
    return abs(a) // b * (1 if a >= 0 else -1)


def term(slot, key, value):
    h = ((slot * 32 + key + 1) * 0x9e3779b1 ^ value) & MASK
    h = (h ^ h >> 16) * 0x85ebca6b & MASK
    h = (h ^ h >> 13) * 0xc2b2ae35 & MASK
    return h ^ h >> 16


def entries(fields, width):
    slot = -1
    for at in range(0, len(fields), width):
        slot += 1 + fields[at]
        yield slot, *fields[at + 1:at + width]


def tokens(k, *rest):
    slot, top, rest = -1, 2**k - 1, iter(rest)
    for token in rest:
        slot += 1 + (token + 32 >> k)
        u = token + 32 & top
        yield slot, (u + next(rest) + 32 if u == top else u)


class Motion:
    def __init__(self, v=0, a=0, packed=8 << 12 | 32):
        self.v, self.a, self.n, self.m, self.step = v, a, packed & 63, packed >> 6 & 63, 2**(packed >> 12)

    def advance(self):
        self.v, self.n = wrap(self.v + self.a), min(self.n + 1, 32)
        return self.v

    def fix(self, u):
        e, n, m = wrap(((u >> 1) + 2) * self.step * (-1 if u & 1 else 1)), self.n, self.m
        if u >= 4 and n > 2:
            self.v, self.m = self.v + e, 0
        elif m == 0:
            self.v, self.m = self.v + divide(e, n), n
        else:
            self.v, self.m = self.v + divide(e * (2 * n + m - 1), n * (n + m)), n
            self.a += divide(2 * e, n * (n + m))
        self.n = 0
        return e


class Node:
    def __init__(self, kind):
        self.kind, self.flags, self.name, self.p, self.moving = kind, 17, None, list(INITIAL), {}
        self.parent = self.z = self.arrival = self.frame = self.content = 0


class BinaryMirror:
    def apply(self, name, _stream, _tick, *sections):
        if name == "key":
            self.slots, self.resources = {0: Node(1)}, {}
        for node in self.slots.values():
            for channel, motion in node.moving.items():
                node.p[channel] = wrap(node.p[channel] + motion.advance())
        for code, *fields in (section for section in sections if isinstance(section, list) and section):
            if code in (1, 2, 3, 4):
                self.resources[fields[0]] = [code, *fields[1:]]
            elif code in range(16, 24):
                self.change(code, fields)
            elif code in range(32, 32 + 8 * len(CHANNELS)):
                self.move(*divmod(code - 32, 8), fields)

    def change(self, code, fields):
        if code == 16:
            for slot, in entries(fields, 1):
                del self.slots[slot]
        elif code == 17:
            self.slots.update((slot, Node(kind)) for slot, kind in entries(fields, 2))
        elif code == 18:
            arrival = 0
            for slot, parent, z, step in entries(fields, 4):
                arrival += step
                vars(self.slots[slot]).update(parent=parent, z=z, arrival=arrival)
        elif code == 23:
            for resource in fields:
                del self.resources[resource]
        else:
            for slot, value in entries(fields, 2):
                setattr(self.slots[slot], ["flags", "frame", "name", "content"][code - 19], value)

    def move(self, channel, operation, fields):
        if operation == 4:
            for slot, *state in entries(fields, 4):
                self.slots[slot].moving[channel] = Motion(*state)
        previous = INITIAL[channel]
        for slot, u in tokens(*fields) if operation < 4 else ():
            node, signed = self.slots[slot], u >> 1 ^ -(u & 1)
            if operation == 1:
                node.moving.setdefault(channel, Motion()).step = 2**u
            elif operation == 2:
                node.p[channel] = wrap(node.p[channel] + node.moving.setdefault(channel, Motion()).fix(u))
            else:
                node.p[channel] = previous = wrap((node.p[channel] if operation else previous) + signed)
                node.moving.pop(channel, None)

    def hash(self):
        total = 0
        for slot, node in self.slots.items():
            low, high = struct.unpack("<II", struct.pack("<d", node.z or 0))
            terms = [(key, p) for key, p in enumerate(node.p) if p != INITIAL[key]] + [
                (20, node.parent), (21, node.arrival), (22, low ^ high),
                (23, node.kind | (node.flags & 31) << 8 | node.frame << 16), (24, node.content)]
            total += sum(term(slot, key, value) for key, value in terms)
        return total & MASK

    def content(self, resource):
        code, *fields = self.resources.get(resource, [0])
        if code == 2:
            pictures = [dict(zip(PICTURE, [asset.hex(), *numbers])) for asset, *numbers in fields[1]]
            return {"fit": ["stretch", "contain", "cover"][fields[0]], "pictures": pictures}
        if code == 3:
            assert fields[2] and all(self.resources[glyph][0] == 1 for glyph in fields[2][::3])
            return {"text": fields[0], "size": fields[1]}
        if code == 4:
            side, bits = fields[0], "".join(f"{byte:08b}" for byte in fields[1])
            return {"rows": [bits[row * side:][:side] for row in range(side)]}
        return None

    @property
    def nodes(self):
        return {slot: {"kind": KINDS[node.kind], "parent": node.parent if slot else None, "z": node.z,
                       "arrival": node.arrival, "name": node.name or None, "frame": node.frame,
                       "content": self.content(node.content),
                       **{flag: bool(node.flags >> bit & 1) for bit, flag in enumerate(FLAGS)},
                       **{name: p / units for p, (name, _, units) in zip(node.p, CHANNELS)}}
                for slot, node in self.slots.items()}


class JsonMirror:
    def apply(self, name, _stream, _tick, frame, *_):
        if name == "key":
            self.nodes = {}
        for slot in frame.get("removed", ()):
            del self.nodes[slot]
        for node in frame.get("nodes", ()):
            self.nodes[node["id"]] = node if "kind" in node else self.nodes[node["id"]] | node
