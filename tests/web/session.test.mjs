// The browser's session against a scripted server, in virtual time.

import assert from "node:assert/strict";
import test from "node:test";
import { webPackage, webSource } from "./packages.mjs";

const { decode, encode } = webPackage("@msgpack/msgpack");
const { Session, Assets, Type, Phase, Channel } = await webSource(
  ...["session/session", "session/assets", "protocol/messages", "protocol/props"],
);

const SERVER_AHEAD_MS = 5e9;
const TICK_MS = 1000 / 60;
const IMAGE = new Uint8Array(16).fill(7);
const ONE_RECT = [
  [17, 1, 2],
  [18, 1, 0, 0, 1],
];
const ONE_SPRITE = [
  [2, 1, 0, [[IMAGE, 0, 0, 4, 4, 0, 0, 0, 4, 4]]],
  [17, 1, 4],
  [18, 1, 0, 0, 1],
  [22, 1, 1],
];
/** Node 1 starts to move along x by one unit of the stage each tick. */
const GLIDING = [36, 1, 8192, 0, 8 << 12];

class Rig {
  now = 0;
  sockets = [];
  loads = [];
  released = [];
  answersPings = true;

  constructor() {
    const assets = new Assets({
      load: (id) => new Promise((resolve, reject) => this.loads.push({ id, resolve, reject })),
      release: (asset) => this.released.push(asset),
      settled() {},
    });
    const dial = (events) => {
      const socket = { events, sent: [], at: this.now, closed: false };
      this.sockets.push(socket);
      return { send: (data) => socket.sent.push(decode(data)), close: () => Object.assign(socket, { closed: true }) };
    };
    this.session = new Session({ dial, assets, introduction: {}, random: () => 0.5, wake() {} });
    this.session.poll(0);
  }

  get socket() {
    return this.sockets.at(-1);
  }

  get tick() {
    return Math.floor(this.now / TICK_MS);
  }

  get showing() {
    this.session.advance(this.now);
    return this.session.playout.showing;
  }

  sent(type) {
    return this.socket.sent.filter(([each]) => each === type);
  }

  say(...messages) {
    this.socket.events.received(Buffer.concat(messages.map((message) => encode(message))), this.now);
  }

  accept({ run = "first", view = {}, sections = ONE_RECT } = {}) {
    this.socket.events.opened(this.now);
    this.say(
      [Type.Welcome, { id: 1, token: `token ${this.sockets.length}`, hz: 60, run }],
      [Type.Clock, 0, 1000 * SERVER_AHEAD_MS],
      [Type.View, this.tick, { stream: 1, ...view }],
      [Type.Key, 1, this.tick, ...sections],
    );
    this.pass(1); // The first pong sets the clock.
  }

  /** Lets time pass by the millisecond, and calls `onTick` as each tick begins. */
  pass(ms, onTick = () => {}) {
    for (const end = this.now + ms; this.now < end; ) {
      const [tick, seen] = [this.tick, this.socket.sent.length];
      this.now++;
      if (this.tick > tick) onTick(this.tick);
      this.session.poll(this.now);
      for (const [type, time] of this.socket.sent.slice(seen)) {
        if (type === Type.Ping && this.answersPings) this.say([Type.Pong, time, 1000 * (SERVER_AHEAD_MS + this.now)]);
      }
    }
  }

  glide(ms) {
    this.pass(ms, (tick) => this.say([Type.Delta, 1, tick, 1]));
  }

  get x() {
    const { mirror, blend } = this.showing.stage;
    return mirror.motion.read(1, blend)[Channel.X];
  }
}

const settle = () => new Promise(setImmediate);

test("a screen shows the server's time less its delay, between ticks, and holds when starved", () => {
  const rig = new Rig();
  rig.accept({ view: { delay: 0.1 }, sections: [...ONE_RECT, GLIDING] });
  rig.glide(2000);
  for (let step = 0; step < 20; step++) {
    rig.glide(7);
    assert.ok(Math.abs(rig.x - (rig.now - 100) / TICK_MS) < 0.01, `${rig.x} at ${rig.now}`);
  }
  const last = rig.tick;
  rig.pass(1000);
  assert.equal(rig.x, last);
  assert.equal(rig.session.playout.busy, false);
});

test("without a shared delay, the delay grows to cover late frames", () => {
  const rig = new Rig();
  rig.accept({ sections: [...ONE_RECT, GLIDING] });
  rig.glide(2000);
  assert.ok(rig.now - rig.x * TICK_MS < 2 * TICK_MS);
  const bursts = [];
  const inBursts = (tick) => bursts.push([Type.Delta, 1, tick, 1]) === 6 && rig.say(...bursts.splice(0));
  rig.pass(6000, inBursts);
  for (let step = 0; step < 30; step++) {
    const before = rig.x;
    rig.pass(10, inBursts);
    assert.ok(Math.abs(rig.x - before - 10 / TICK_MS) < 0.05, "it stutters");
  }
});

test("F2: a socket that carries nothing is given up, and the client resumes", () => {
  const rig = new Rig();
  rig.accept();
  rig.answersPings = false;
  rig.pass(5300);
  assert.deepEqual(
    rig.sockets.map(({ closed }) => closed),
    [true, false],
  );
  rig.socket.events.opened(rig.now);
  assert.equal(rig.sent(Type.Hello)[0][1].token, "token 1");
  assert.ok(rig.showing.stage, "the picture stays");
});

test("F2: after a sleep, a dead socket is given up within a second and a live one is kept", () => {
  for (const alive of [false, true]) {
    const rig = new Rig();
    rig.accept();
    rig.pass(1000);
    rig.now += 20_000;
    rig.answersPings = alive;
    rig.pass(1300);
    assert.equal(rig.sockets.length, alive ? 1 : 2);
  }
});

test("F8: with nobody drawing, frames are played as they fall due, and still acknowledged", () => {
  const rig = new Rig();
  rig.accept({ sections: [...ONE_RECT, GLIDING] });
  rig.glide(20_000);
  assert.ok(rig.tick - rig.session.playout.showing.stage.mirror.tick < 20);
  assert.ok(rig.tick - rig.sent(Type.Ack).at(-1)[1] < 20);
  assert.ok(rig.tick - rig.x < 3, "the first picture is the present");
});

test("F1: it retries for ever, and a new server run starts a new clock", () => {
  const rig = new Rig();
  rig.accept({ sections: [...ONE_RECT, GLIDING] });
  rig.glide(1000);
  for (let failures = 0; failures < 40; failures++) {
    rig.socket.events.closed(1006, "", rig.now);
    const [count, since] = [rig.sockets.length, rig.now];
    while (rig.sockets.length === count && rig.now - since <= 2000) rig.pass(50);
    assert.equal(rig.sockets.length, count + 1);
  }
  rig.socket.events.opened(rig.now);
  rig.say([Type.Welcome, { id: 1, hz: 30, run: "second" }], [Type.View, 3, { stream: 1 }], [Type.Key, 1, 3]);
  rig.pass(510); // No clock message has come, so the frame is shown after the wait for one.
  assert.equal(rig.showing.stage.mirror.table.live(1), false);
  assert.equal(rig.showing.tick, 3);
});

test("a refusal is retried slowly, and a kick not at all", () => {
  for (const [code, sockets] of [
    [4100, 2],
    [4199, 2],
    [4200, 1],
  ]) {
    const rig = new Rig();
    rig.socket.events.opened(0);
    rig.say([Type.Bye, code, "because"]);
    rig.pass(3000);
    assert.equal(rig.sockets.length, 1);
    rig.pass(6000);
    assert.equal(rig.sockets.length, sockets);
    assert.equal(rig.session.connection.refusal.reason, "because");
  }
});

test("a wrong hash asks for a key frame, less and less often", () => {
  const rig = new Rig();
  rig.accept();
  const right = rig.showing.stage.mirror.hash();
  rig.pass(3000, (tick) => tick % 60 === 0 && rig.say([Type.Heartbeat, tick, [[1, right]]]));
  assert.ok(rig.session.playout.mirrors.hashChecks >= 2 && rig.session.playout.mirrors.desyncs === 0);
  rig.pass(30_000, (tick) => tick % 60 === 0 && rig.say([Type.Heartbeat, tick, [[1, right + 1]]]));
  assert.ok(rig.sent(Type.Resync).length >= 3 && rig.sent(Type.Resync).length <= 8);
  assert.equal(rig.sent(Type.Status).at(-1)[1].desyncs, 1);
});

test("a reload keeps the old picture until the new images are held, and lets go of them once unused", async () => {
  const rig = new Rig();
  rig.accept();
  rig.pass(500);
  const reloaded = rig.tick;
  rig.say([Type.View, reloaded, { stream: 2 }], [Type.Key, 2, reloaded, ...ONE_SPRITE]);
  rig.pass(2000);
  assert.equal(rig.showing.stage.mirror.stream, 1);
  assert.ok(rig.sent(Type.Status).at(-1)[1].ready_tick < reloaded);
  rig.loads[0].resolve("image");
  await settle();
  rig.pass(200);
  assert.equal(rig.showing.stage.mirror.stream, 2);
  assert.equal(rig.sent(Type.Status).at(-1)[1].ready_tick, reloaded);
  rig.say([Type.View, rig.tick, { stream: 3 }], [Type.Key, 3, rig.tick]);
  rig.pass(33_000);
  assert.deepEqual([rig.loads.length, rig.released], [1, ["image"]]);
});

test("an image that fails is reported, and tried again", async () => {
  const rig = new Rig();
  rig.accept({ sections: ONE_SPRITE });
  for (let tries = 0; tries < 3; tries++) {
    assert.equal(rig.sent(Type.Status).at(-1)[1].asset_errors, 0);
    rig.loads[tries].reject(new Error("404"));
    await settle();
    rig.pass(900);
  }
  assert.equal(rig.sent(Type.Status).at(-1)[1].asset_errors, 1);
  rig.loads[3].resolve("image");
  await settle();
  rig.pass(200);
  assert.equal(rig.sent(Type.Status).at(-1)[1].asset_errors, 0);
});

test("a finger that went down on an earlier connection is not sent on the next", () => {
  const rig = new Rig();
  rig.accept({ view: { rect: [1, 2, 3, 4] } });
  rig.pass(300);
  rig.session.touch(Phase.Began, [{ id: 0, x: 0.25, y: 0.5 }]);
  assert.deepEqual(rig.sent(Type.Touch), [[Type.Touch, 1, Phase.Began, 0, 1, 0, [1, 2, 3, 4], [[0, 0.25, 0.5]]]]);
  rig.socket.events.closed(1006, "", rig.now);
  rig.pass(300);
  rig.accept();
  rig.session.touch(Phase.Ended, [{ id: 0, x: 0.25, y: 0.5 }]);
  assert.deepEqual(rig.sent(Type.Touch), []);
});

test("what a later version adds is skipped", () => {
  const rig = new Rig();
  const later = [[17, 1, 200], [18, 1, 0, 0, 1], [19, 1, 17 | 4096], [31, "new"], "no section", [32 + 8 * 63, 0, 1]];
  rig.accept({ view: { novelty: 1 }, sections: later });
  rig.say([99, {}], [Type.Heartbeat, 0, [], "more"]);
  assert.ok(
    rig.showing.stage.mirror.table.live(1) &&
      rig.session.connection.online &&
      rig.session.playout.mirrors.desyncs === 0,
  );
});

test("a malformed frame changes nothing, and asks for a key frame", () => {
  const chain = Array.from({ length: 4096 }, (_, i) => i);
  const faults = {
    "a cycle": [
      [17, 2, 0],
      [18, 1, 2, 0, 2, 0, 1, 0, 1],
    ],
    "a node that is not placed": [[17, 2, 0]],
    "a taken slot": [
      [17, 1, 0],
      [18, 1, 0, 0, 2],
    ],
    "a removed root": [[16, 0]],
    "a free slot that moves": [
      [19, 1, 0],
      [34, 0, -27, 0],
    ],
    "a list that is cut short": [
      [19, 1, 0],
      [34, 0, -31],
    ],
    "a huge slot": [
      [17, 2e6, 0],
      [18, 2e6, 0, 0, 2],
    ],
    "sections out of order": [
      [20, 1, 3],
      [19, 1, 0],
    ],
    "text for a number": [[34, 4, "x"]],
    "a tree that is too deep": [
      [17, ...chain.flatMap((i) => [i ? 0 : 2, 0])],
      [18, ...chain.flatMap((i) => [i ? 0 : 2, i + 1, 0, 1])],
    ],
  };
  for (const [fault, sections] of Object.entries(faults)) {
    const rig = new Rig();
    rig.accept({ sections: [...ONE_RECT, GLIDING] });
    const before = rig.showing.stage.mirror.hash();
    rig.say([Type.Delta, 1, 1, 1, ...sections]);
    rig.pass(300);
    assert.equal(rig.showing.stage.mirror.hash(), before, fault);
    assert.deepEqual(rig.sent(Type.Resync), [[Type.Resync, 1]], fault);
  }
});
