"""OSC in and out, and TUIO trackers."""

import math
import signal
import socket
import struct
import time

import pytest

from api_client import Subscriber, UdpSender, ask, free_port, metrics, osc_bundle, osc_message, refusals, udp_port
from harness import PATIENCE_S, SERVER, Process, run, wait_until

ECHO = """
local sc = require "scenecast"
sc.on_osc("/cue/*/go", function(address, ...)
  local words = { address }
  for i = 1, select("#", ...) do words[i + 1] = tostring((select(i, ...))) end
  sc.emit("osc", { words = table.concat(words, " "), tick = sc.tick })
end)
sc.on_osc("/level", function() end)
sc.on_event("send", function(to) sc.osc_send(to, "/tally", 1, 0.5, "é", true, 1 << 40) end)
"""


def test_f24_a_scene_that_listens_without_a_port_is_told_once(serve):
    for flags, warnings in (((), 1), (("--osc", 0), 0)):
        server = serve(ECHO, *flags)
        assert server.stop() == 0 and server.output().count("--osc PORT") == warnings


def test_f24_oscsend_with_every_usual_type(serve):
    server = serve(ECHO, "--osc", 0)
    port = udp_port(server, "OSC")
    with Subscriber(server) as events:
        for address in ("/cue/go", "/cue/1/2/go", "/cue/go"):
            run("oscsend", "127.0.0.1", port, address)
        for arguments, heard in [([], ""), (["if", "1", "1.0"], " 1 1"), (["fdh", "0.1", "-2.5", "7"], " 0.1 -2.5 7"),
                                 (["sScTFN", "Zoë", "b", "c"], " Zoë b c true false nil")]:
            assert run("oscsend", "127.0.0.1", port, "/cue/12/go", *arguments).returncode == 0
            assert events.next()[1]["words"] == "/cue/12/go" + heard
    assert refusals(server, "osc_unknown") == 3
    server.wait_for("/cue/1/2/go")
    assert sum(line.endswith("address /cue/go") for line in server.err) == 1


def test_f23_f24_a_nested_bundle_lands_on_one_tick_and_a_broken_one_not_at_all(serve):
    server = serve(ECHO, "--osc", "127.0.0.1:0")
    one, two, three = (osc_message(f"/cue/{n}/go") for n in (1, 2, 3))
    with Subscriber(server) as events, UdpSender(udp_port(server, "OSC")) as desk:
        broken = [b"", b"/cue/1/go", osc_bundle(three, two)[:-4], osc_message("/cue/1/go", 1)[:-4], b"\xff" * 64,
                  osc_message("/cue/1/go", float("nan"))]
        for packet in broken:
            desk.send(packet)
        desk.send(osc_bundle(one, osc_bundle(two, osc_bundle(three)), time=2 ** 64 - 1))
        heard = [events.next()[1] for _ in range(3)]
    assert [each["words"] for each in heard] == ["/cue/1/go", "/cue/2/go", "/cue/3/go"]
    assert len({each["tick"] for each in heard}) == 1 and refusals(server, "osc_malformed") == len(broken)


def test_a_stream_does_not_queue_up_in_front_of_a_cue(serve):
    server = serve(ECHO, "--osc", 0, "--hz", 5)
    with Subscriber(server) as events, UdpSender(udp_port(server, "OSC")) as desk:
        for n in range(200):
            desk.send(osc_message("/level", n / 200))
        desk.send(osc_message("/cue/1/go"))
        sent_by = ask(server, "GET", "/healthz").json["tick"]
        assert events.next()[1]["tick"] <= sent_by
    assert metrics(server)["osc_received_total"] == 201


def test_a_flood_is_spread_over_ticks_and_one_address_cannot_take_them(serve):
    server = serve(ECHO + 'sc.on_osc("/bulk/*", function() sc.emit("bulk", sc.tick) end)', "--osc", 0, "--hz", 5)
    with Subscriber(server) as events, UdpSender(udp_port(server, "OSC")) as desk:
        def send_in_one_go(*packets):
            server.popen.send_signal(signal.SIGSTOP)
            for packet in packets:
                desk.send(packet)
            server.popen.send_signal(signal.SIGCONT)
        send_in_one_go(*(osc_message(f"/bulk/{n}", "x" * 45000) for n in range(4)))
        assert len({events.next()[1] for _ in range(4)}) > 1 and refusals(server, "osc_flood") == 0
        send_in_one_go(*[osc_bundle(osc_message("/level", "x" * 45000))] * 4, osc_message("/cue/1/go"))
        assert events.next()[1]["words"] == "/cue/1/go" and refusals(server, "osc_flood") >= 2


def test_floats_arrive_as_they_were_typed(serve):
    server = serve('require "scenecast".on_osc("/f", function(_, ...) require "scenecast".emit("f", { ... }) end)',
                   "--osc", 0)
    typed = [0.0, 0.1, -0.7, 0.999999, 1e-3, 3.3e-12, 1000.0, 440.125, 123456.7, 16777216.0, -2.5e20]
    with Subscriber(server) as events, UdpSender(udp_port(server, "OSC")) as desk:
        desk.send(osc_message("/f", *typed))
        assert events.next()[1] == typed


def test_oscdump_hears_what_the_scene_sends(serve):
    server = serve(ECHO)
    port = free_port(socket.SOCK_DGRAM)
    with Process("oscdump", "-L", port) as dump:
        wait_until(lambda: ask(server, "POST", "events/send", f"localhost:{port}") and dump.out, "oscdump to listen")
        assert dump.out[0].split(" ", 1)[1] == '/tally ifsTh 1 0.500000 "é" #T 1099511627776'
        dump.stop()


def test_an_osc_port_in_use_is_named(serve):
    port = udp_port(serve(None, "--osc", 0), "OSC")
    second = run(SERVER, "--port", 0, "--osc", port)
    assert second.returncode == 1 and f"OSC on 127.0.0.1 port {port}: the port is in use" in second.stderr


TABLE = """
local sc = require "scenecast"
sc.stage:set { width = 2000, height = 1000 }
sc.tuio { port = 0, width = 1000, stuck_after = 3600 }
sc.tuio { port = 0, x = 1000, rotate = 180, stuck_after = 3600 }
sc.tuio { port = 0, stuck_after = 0.5 }
local handler = {}
for _, phase in ipairs { "began", "moved", "ended", "cancelled" } do
  handler[phase] = function(touch)
    sc.emit(phase, { touch.client.id, touch.finger, math.floor(touch.x + 0.5), math.floor(touch.y + 0.5) })
    return true
  end
end
sc.stage:add_touch_handler(handler)
"""


def frame(sequence, alive, *moved, source=None):
    def cursor(*arguments):
        return osc_message("/tuio/2Dcur", *arguments)
    return osc_bundle(*([cursor("source", source)] if source else []), cursor("alive", *alive),
                      *(cursor("set", *finger, 0.0, 0.0, 0.0) for finger in moved), cursor("fseq", sequence))


def test_f12_two_trackers_with_the_same_finger_ids_are_two_clients(serve):
    server = serve(TABLE)
    with Subscriber(server) as events, UdpSender(udp_port(server, "TUIO")) as left, \
            UdpSender(udp_port(server, "TUIO", 2)) as right:
        left.send(frame(10, [0], (0, 0.25, 0.1), source="left@table"))
        assert events.next() == ("began", [1, 0, 250, 900])
        right.send(frame(1, [0], (0, 0.25, 0.1)))
        assert events.next() == ("began", [2, 0, 1750, 100])
        for packet in (b"junk", osc_message("/tuio/2Dcur", "set", "a"), osc_message("/tuio/2Dobj", "alive"),
                       frame(9, [], source="left@table"), frame(11, [0], (0, 0.5, 0.5), source="left@table"),
                       frame(-1, [0], (0, 0.5, 0.5), source="left@table"), frame(12, [], source="left@table")):
            left.send(packet)
        assert [events.next(), events.next()] == [("moved", [1, 0, 500, 500]), ("ended", [1, 0, 500, 500])]
        assert refusals(server, "tuio_malformed") == 2
        assert [client["device"] for client in ask(server, "GET", "clients").json["clients"]] == ["tuio"] * 2

        assert ask(server, "POST", "reload").status == 200
        assert [events.next()[0], events.next()[0]] == ["cancelled", "reloaded"]
        left.send(frame(13, list(range(60)), *((n, n / 60, 0.5) for n in range(60))))
        assert [events.next()[1][1] for _ in range(60)] == list(range(60))


def test_f11_a_silent_tracker_is_cancelled_but_a_still_finger_is_not(serve):
    server = serve(TABLE)
    port = udp_port(server, "TUIO", 3)
    with Subscriber(server) as events, UdpSender(port) as steady:
        steady.send(frame(1, [5], (5, 0.5, 0.5)))
        assert events.next() == ("began", [1, 5, 1000, 500])
        run("oscsend", "127.0.0.1", port, "/tuio/2Dcur", "siff", "set", 6, 0.1, 0.5)
        start = ask(server, "GET", "/healthz").json["tick"]
        wait_until(lambda: steady.send(frame(-1, [5])) and ask(server, "GET", "/healthz").json["tick"] > start + 60,
                   "twice the time that a tracker may be silent")
        steady.send(frame(2, []))
        assert [events.next() for _ in range(3)] == [("began", [2, 6, 200, 500]), ("cancelled", [2, 6, 200, 500]),
                                                     ("ended", [1, 5, 1000, 500])]


def test_a_tuio_port_in_use_is_taken_once_it_is_free(serve):
    with socket.socket(type=socket.SOCK_DGRAM) as squatter:
        squatter.bind(("127.0.0.1", 0))
        port = squatter.getsockname()[1]
        server = serve(f'require("scenecast").tuio {{ port = {port} }}')
        server.wait_for(f"TUIO on 127.0.0.1 port {port}: the port is in use")
    server.wait_for(f"listening for TUIO on 127.0.0.1 port {port}")


def test_a_cursor_with_an_infinite_velocity_counts(serve):
    server = serve(TABLE)
    with Subscriber(server) as events, UdpSender(udp_port(server, "TUIO")) as tracker:
        tracker.send(osc_bundle(osc_message("/tuio/2Dcur", "alive", 1, 2),
                                osc_message("/tuio/2Dcur", "set", 1, math.nan, 0.5, 0.0, 0.0, 0.0),
                                osc_message("/tuio/2Dcur", "set", 2, 0.5, 0.5, math.inf, -math.inf, math.nan)))
        assert events.next() == ("began", [1, 2, 500, 500])


def test_by_default_only_a_tracker_that_repeats_its_state_is_cancelled_soon(serve):
    server = serve(TABLE.replace("width = 1000, stuck_after = 3600", "width = 1000"))
    port = udp_port(server, "TUIO")
    with Subscriber(server) as events, UdpSender(port) as quiet, UdpSender(port) as repeating:
        # This is what the reference library sends: an empty frame, a touch, and the same position as it comes to rest.
        for packet in (frame(-1, []), frame(1, [7], (7, 0.5, 0.5)), frame(2, [7], (7, 0.5, 0.5))):
            quiet.send(packet)
        for packet in (frame(1, [8], (8, 0.5, 0.5)), frame(-1, [8])):
            repeating.send(packet)
        assert [events.next()[0], events.next()[0]] == ["began"] * 2
        assert events.next() == ("cancelled", [2, 8, 500, 500])
        quiet.send(frame(3, []))
        assert events.next() == ("ended", [1, 7, 500, 500])


RELAY = """
local sc = require "scenecast"
for _, pattern in ipairs(sc.args) do
  sc.on_osc(pattern, function(address, ...) sc.emit("osc", { pattern, address, sc.time, ... }) end)
end
sc.on_event("send", function(m)
  local ok, fault = pcall(sc.osc_send, m.to, { "/out", types = m.types }, table.unpack(m.values))
  if not ok then sc.emit("fault", fault) end
end)
"""


def typed_message(address, types, data):
    return osc_message(address)[:-4] + osc_message("," + types)[:-4] + data


def test_colours_and_arrays_arrive(serve):
    server = serve(RELAY, "--osc", 0, "--", "/*")
    with Subscriber(server) as events, UdpSender(udp_port(server, "OSC")) as desk:
        for types in ("[i", "i]", "[" * 17 + "i" + "]" * 17):
            desk.send(typed_message("/bad", types, bytes(4)))
        desk.send(osc_bundle(typed_message("/tint", "r", bytes([0, 128, 255, 255])),
                             typed_message("/list", "i[f[Tr]i]F", struct.pack(">if4Bi", 1, 0.5, 1, 2, 3, 4, 9))))
        assert events.next()[1][3:] == [[0, 128, 255, 255]]
        assert events.next()[1][3:] == [1, [0.5, [True, [1, 2, 3, 4]], 9], False]
    assert refusals(server, "osc_malformed") == 3


@pytest.mark.parametrize("incoming_patterns", [False, True])
def test_braces_and_incoming_wildcards(serve, incoming_patterns):
    patterns = ["/door/1", "/door/2", "/door/2/light", "/{open,shut}", "/cue/*/{go,st{op}", "/end"]
    server = serve(RELAY, "--osc", 0, *["--osc-patterns"] * incoming_patterns, "--", *patterns)
    plain = {"/open": ["/open"], "/shut": ["/shut"], "/openshut": [], "/cue/4/go": ["/cue/4/go"]}
    wild = {"/door/*": ["/door/1", "/door/2"], "/d??r/[!1]": ["/door/2"], "/door/{2,3}/l*t": ["/door/2/light"],
            "/*/[1-1]": ["/door/1"], "/door/" + "{1,}" * 60: []}
    with Subscriber(server) as events, UdpSender(udp_port(server, "OSC")) as desk:
        for address, heard in (plain | wild).items():
            desk.send(osc_bundle(osc_message(address), osc_message("/end")))
            got = list(iter(lambda: events.next()[1][1], "/end"))
            assert got == (heard if incoming_patterns or address in plain else []), address
    assert server.stop() == 0 and ("need --osc-patterns" in server.output()) != incoming_patterns


def time_tag(seconds_from_now):
    return int((time.time() + 2208988800 + seconds_from_now) * 2 ** 32)


def test_time_tags_are_honoured_only_on_request(serve):
    def send(server, delay):
        with UdpSender(udp_port(server, "OSC")) as desk:
            desk.send(osc_bundle(osc_message("/never"), time=time_tag(25 * 3600)))
            later = osc_bundle(osc_message("/later"), osc_bundle(osc_message("/with")), time=time_tag(delay))
            desk.send(osc_bundle(osc_bundle(osc_message("/last"), time=time_tag(delay + 0.1)), later,
                                 osc_message("/now"), time=time_tag(-5)))
    server = serve(RELAY, "--osc", 0, "--osc-time-tags", "--", "/*")
    with Subscriber(server) as events:
        start = time.monotonic()
        send(server, 2)
        heard = [events.next()[1] for _ in range(4)]
    assert [each[1] for each in heard] == ["/now", "/later", "/with", "/last"] and heard[1][2] == heard[2][2]
    assert time.monotonic() - start > 2
    server.wait_for("more than 24 hours ahead")

    server = serve(RELAY, "--osc", 0, "--", "/*")
    with Subscriber(server) as events:
        send(server, 600)
        assert [events.next()[1][1] for _ in range(5)] == ["/never", "/last", "/later", "/with", "/now"]
    assert server.stop() == 0 and server.output().count("--osc-time-tags") == 1


def test_stated_types_and_replies(serve):
    server = serve(RELAY, "--osc", 0, "--", "/*")
    with Subscriber(server) as events, socket.socket(type=socket.SOCK_DGRAM) as mixer, \
            socket.socket(type=socket.SOCK_DGRAM) as other:
        mixer.bind(("127.0.0.1", 0))
        mixer.settimeout(PATIENCE_S)

        def send(types, *values):
            ask(server, "POST", "events/send",
                {"to": f"localhost:{mixer.getsockname()[1]}", "types": types, "values": values})
        send("fidhrTbsI", 1, 2.0, 3, 4, [1, 2, 3], False, "ab", "c")
        packet, scene = mixer.recvfrom(1024)
        data = struct.pack(">fidq4Bi4s4s", 1, 2, 3, 4, 1, 2, 3, 255, 2, b"ab", b"c")
        assert packet == typed_message("/out", "fidhrFbsI", data)
        other.sendto(osc_message("/forged"), scene)
        mixer.sendto(osc_message("/reply", 5), scene)
        assert events.next()[1][1::2] == ["/reply", 5]
        for types, values, words in [("i", [0.5], "whole number"), ("f", ["a"], "number"), ("ff", [1], "has 1"),
                                     ("f", [1, 2], "has 2"), ("x", [1], "not one of")]:
            send(types, *values)
            assert words in events.next()[1]
