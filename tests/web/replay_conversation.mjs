// Usage: node replay_conversation.mjs FILE
// Reads a recording of a server's messages as the browser does, and prints what tests/tools/replay_conversation prints.

import { readFileSync } from "node:fs";
import { webSource } from "./packages.mjs";

const { Codec, Mirror, Type } = await webSource("protocol/messages", "protocol/mirror");
const mirrors = new Map();

function frame(message) {
  if (!mirrors.has(message.stream)) mirrors.set(message.stream, new Mirror());
  const mirror = mirrors.get(message.stream);
  mirror.apply(message);
  return [message.stream, message.tick, mirror.hash(), ...(mirror.secondHash() ? [mirror.secondHash()] : [])];
}

const microseconds = (ms) => Math.round(ms * 1000);
function binaryAsHex(key, value) {
  return this[key] instanceof Uint8Array ? Buffer.from(this[key]).toString("hex") : value;
}

const FIELDS = {
  Welcome: (m) => [m],
  View: (m) => [
    m.tick,
    { ...m, rect: m.rect && Object.values(m.rect), delay: m.delaySeconds, audio_delay: m.audioDelay },
  ],
  Key: frame,
  Delta: frame,
  Heartbeat: (m) => [m.tick, m.hashes.map(({ stream, hash }) => [stream, hash])],
  Pong: (m) => [m.sentMs, microseconds(m.serverMs)],
  Clock: (m) => [m.tick, microseconds(m.serverMs)],
  Touched: (m) => [m.tick],
  Preload: (m) => [m.assets],
  Identify: (m) => [m.text, m.seconds],
  Listen: (m) => [m.inputs],
  Ask: (m) => [m.id, m],
  Page: (m) => [m],
  Capture: (m) => [m.id],
  Offline: (m) => JSON.parse(JSON.stringify(m.fields, binaryAsHex)),
  Bye: (m) => [m.code, m.reason],
};

for (const message of new Codec().read(readFileSync(process.argv[2]))) {
  const name = Type[message.type];
  console.log(JSON.stringify([name.toLowerCase(), ...FIELDS[name](message)]));
}
