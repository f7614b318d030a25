// Plays a session trace with the browser's session. tests/traces/README.md describes the commands on stdin and the
// events on stdout; tests/tools/play_trace.c does the same with the C session.

import { readFileSync } from "node:fs";
import { webPackage, webSource } from "./packages.mjs";

const { decode, encode } = webPackage("@msgpack/msgpack");
const { Session, Assets, Type } = await webSource("session/session", "session/assets", "protocol/messages");

const SERVER_AHEAD_MS = 5e9;
const output = [];
const pongs = [];
let [now, answersPings, frozen] = [0, true, false];
let socket;
let finishLoading;
const loaded = new Promise((resolve) => {
  finishLoading = resolve;
});
const print = (name, detail = "") => output.push(`${now} ${name} ${detail}`);

function send(data) {
  print("sent", Buffer.from(data).toString("hex"));
  const [type, time] = decode(data);
  if (type === Type.Ping && answersPings) pongs.push(encode([Type.Pong, time, 1000 * (SERVER_AHEAD_MS + now) + 500]));
}

function dial(events) {
  print("dial");
  socket = events;
  const close = () => {
    if (socket) print("close");
    socket = undefined;
  };
  return { send, close };
}

const assets = new Assets({ load: () => loaded, release() {}, settled() {} });
const session = new Session({ dial, assets, introduction: {}, random: () => 0.5, wake() {} });
const poll = () => frozen || session.poll(now);

const commands = {
  pass(milliseconds) {
    for (const end = now + Number(milliseconds); now < end; ) {
      now++;
      for (const pong of pongs.splice(0)) socket?.received(pong, now);
      if (!frozen) session.advance(now);
      poll();
    }
  },
  receive: (hex) => socket?.received(Buffer.from(hex, "hex"), now),
  open: () => socket.opened(now),
  close() {
    const events = socket;
    socket = undefined;
    events.closed(1006, "", now);
  },
  pongs(value) {
    answersPings = value === "1";
  },
  frozen(value) {
    frozen = value === "1";
  },
  async load() {
    finishLoading("image");
    await new Promise(setImmediate);
  },
  touch: (phase) => session.touch(Number(phase), [{ id: 0, x: 0.5, y: 0.5 }]),
  report() {
    const { showing, playhead, mirrors } = session.playout;
    const state = { online: session.connection.online, stream: showing.stage?.mirror.stream ?? 0, tick: showing.tick };
    print("state", JSON.stringify({ ...state, delay: playhead.delayMs, desyncs: mirrors.desyncs }));
  },
};

poll();
for (const line of readFileSync(0, "utf8").trim().split("\n")) {
  const [command, argument] = line.split(" ");
  await commands[command](argument);
  poll();
}
console.log(output.join("\n"));
