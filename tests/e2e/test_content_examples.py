"""The examples demo, wall, pong and calibrate, played by clients of the JSON subprotocol."""

import asyncio
import contextlib
import json
import time

import websockets

from api_client import metrics
from desktop import Desktop, screenshot
from harness import BUILD, PATIENCE_S, ROOT, Process, wait_until

EXAMPLES = ROOT / "examples"


class Player:
    """Keeps the nodes of every stream that it is sent."""

    def __init__(self, socket):
        self.socket, self.streams, self.view, self.tick, self.seq = socket, {}, {}, 0, 0
        self.reader = asyncio.create_task(self.read())

    async def read(self):
        async for text in self.socket:
            kind, *fields = json.loads(text)
            if kind == "view":
                self.view = fields[1]
            if kind in ("key", "delta"):
                stream, self.tick, frame = fields[0], fields[1], fields[-1]
                nodes = self.streams[stream] = {} if kind == "key" else self.streams[stream]
                for slot in frame.get("removed", ()):
                    nodes.pop(slot, None)
                for node in frame.get("nodes", ()):
                    nodes[node["id"]] = node if "kind" in node else {**nodes[node["id"]], **node}

    def find(self, name):
        return next((node for nodes in self.streams.values() for node in nodes.values() if node["name"] == name), {})

    def text(self, name):
        return (self.find(name).get("content") or {}).get("text")

    async def touch(self, phase, x, y):
        self.seq += 1
        await self.socket.send(json.dumps(["touch", self.seq, phase, self.tick, self.view.get("stream") or 0,
                                           self.view.get("overlay") or 0, self.view.get("rect"), [[0, x, y]]]))


async def until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        await asyncio.sleep(0.02)


def play(server, story):
    """Runs `await story(join)`, where `await join(**hello)` gives a Player that has been told what to show."""
    async def main():
        async with contextlib.AsyncExitStack() as stack:
            async def join(**hello):
                socket = await stack.enter_async_context(websockets.connect(
                    server.ws_url, subprotocols=["scenecast.v1.json"], max_size=None, max_queue=None))
                await socket.send(json.dumps(["hello", hello]))
                player = Player(socket)
                await until(lambda: player.streams)
                return player
            await story(join)
    asyncio.run(main())
    assert not [line for line in server.err if "error" in line]


def test_the_koi_eat_what_a_touch_drops_and_a_lily_pad_can_be_pushed(serve):
    async def story(join):
        player = await join()
        await player.touch("began", 0.5, 0.5)
        await player.touch("ended", 0.5, 0.5)
        await until(lambda: player.find("crumb"))
        dropped = player.tick
        await until(lambda: not player.find("crumb"))
        assert player.tick - dropped < 10 * 20, "it sank, and was not eaten"

        pad = player.find("pad")
        await player.touch("began", pad["x"] / 1280, 1 - pad["y"] / 720)
        await player.touch("moved", 0.5, 0.5)
        await until(lambda: abs(player.find("pad")["x"] - 640) < 1)

    play(serve(EXAMPLES / "demo", "--hz", 20, "--seed", 1), story)


def test_a_visitor_steers_a_fish_and_the_attract_loop_returns(serve):
    async def story(join):
        panel = await join(screen="r1c3")
        await until(lambda: panel.find("attract")["visible"] and panel.find("join")["content"])
        phone = await join(width=360, height=720)
        await until(lambda: phone.text("title") == "You are fish 1" and panel.find("fish 1"))
        assert len(phone.streams) == 1 and not phone.view.get("stream"), "a pad is not sent the wall"
        start = panel.find("fish 1")["x"]
        await phone.touch("began", 0.05, 0.7)
        while panel.find("attract")["visible"] or panel.find("fish 1")["x"] > start - 300:
            assert panel.tick < PATIENCE_S * 10
            await phone.touch("moved", 0.05 + phone.seq % 2 / 100, 0.7)
            await asyncio.sleep(0.1)
        await phone.touch("ended", 0.05, 0.7)
        await until(lambda: panel.find("attract")["visible"])

    play(serve(EXAMPLES / "wall", "--hz", 10, "--seed", 1, "--", 1.5), story)


def test_a_hundred_arrive_thirty_play_and_the_rest_queue(serve):
    async def story(join):
        phones = await asyncio.gather(*(join(width=360, height=720) for _ in range(100)))
        titles = ({f"You are fish {seat}" for seat in range(1, 31)} | {"You are next"}
                  | {f"{ahead} ahead of you" for ahead in range(1, 70)})
        await until(lambda: {phone.text("title") for phone in phones} == titles)
        panel = await join(screen="r1c3")
        await until(lambda: panel.text("tally") == "30 swimming, 70 waiting")
        fish = {panel.find(f"fish {seat}")["id"] for seat in range(1, 31)}
        bodies = [node for node in panel.streams[panel.view["stream"]].values()
                  if node["kind"] == "sprite" and node["parent"] in fish]
        assert len({(body["red"], body["green"], body["blue"]) for body in bodies}) == 30

    play(serve(EXAMPLES / "wall", "--hz", 10), story)


def test_the_whole_wall_can_be_watched_but_is_not_missed(serve):
    server = serve(EXAMPLES / "wall", "--hz", 10)
    assert metrics(server)["missing_screens"] == 6

    async def story(join):
        whole = await join(screen="all")
        await until(lambda: whole.find("attract") and not whole.view.get("notice"))
    play(server, story)


def test_turns_end_while_somebody_waits(serve):
    async def story(join):
        first = await join(width=360, height=720)
        await asyncio.gather(*(join(width=360, height=720) for _ in range(29)))
        assert first.text("title") == "You are fish 1"
        late = await join(width=720, height=360)
        await until(lambda: late.text("title") == "You are fish 1")

    play(serve(EXAMPLES / "wall", "--hz", 10, "--", 60, 0.5), story)


def test_one_script_shows_all_six_panels():
    with Desktop(720, 400) as desktop:
        env = {**desktop.env, "SCENECAST_BUILD": str(BUILD), "PANEL_WIDTH": "192", "XDG_CACHE_HOME": "/dev/null",
               "SDL_RENDER_DRIVER": "software", "SDL_FRAMEBUFFER_ACCELERATION": "0"}
        with Process(EXAMPLES / "wall/show-panels", "--port", 0, "--hz", 5, env=env) as script:
            def water_in_every_window():
                return all(desktop.frame[70 + 148 * row, 60 + 196 * column][2] > 90
                           for row in range(2) for column in range(3))
            wait_until(water_in_every_window, script.output)


def test_two_play_pong_from_their_overlays_and_a_third_watches(serve):
    async def story(join):
        court = await join(screen="court")
        left, right, third = [await join(width=1280, height=720) for _ in range(3)]
        await until(lambda: left.find("pad") and right.find("pad"))
        await third.touch("began", 0.5, 0.5)
        await left.touch("began", 0.05, 0.2)
        await right.touch("began", 0.95, 0.8)
        await until(lambda: (round(court.find("left")["y"]), round(court.find("right")["y"])) == (216, -216))
        assert not third.find("pad") and not court.find("pad")
        await until(lambda: "1" in (court.text("left score"), court.text("right score")))

    play(serve(EXAMPLES / "pong", "--hz", 20, "--seed", 1), story)


def test_calibrate_names_each_screen_and_marks_a_touch(serve):
    async def story(join):
        panel = await join(screen="r1c2")
        assert [panel.text(name) for name in ("r1c1", "r1c2", "r2c1")] == ["r1c1", "r1c2", None]
        await panel.touch("began", 0.25, 0.5)
        await until(lambda: panel.find("cross"))
        assert (panel.find("cross")["x"], panel.find("cross")["y"]) == (320 + 10 + 80, 90)
        await panel.touch("ended", 0.25, 0.5)

    server = serve(EXAMPLES / "calibrate", "--hz", 20, "--", 2, 1, 320, 180, 10)
    play(server, story)
    assert screenshot(server.url).shape == (180, 650, 3)
