// Usage: node codec.mjs RECORDING BENCH_CODEC
// Encodes and decodes swarm at 10,000 nodes with @colyseus/schema. Our encoder takes turns with it, a second of ticks
// each, and the browser viewer's own code decodes the recording of the same motion. Times are CPU time, the collector's
// threads included.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Decoder, Encoder } from "@colyseus/schema";
import { webPackage, webSource } from "../../web/packages.mjs";
import { cpuNs, makeSwarm, POSITION_UNITS, State } from "./swarm.mjs";

const NODES = 10_000;
const TICKS = 600;
const HZ = 60;

const { Codec, Mirror, Channel, Type } = await webSource("protocol/messages", "protocol/mirror", "protocol/props");
const { decodeMulti, encode } = webPackage("@msgpack/msgpack");
const row = (fields) => console.log(JSON.stringify(fields));

function nsPerNode(work) {
  const start = cpuNs();
  work();
  return (cpuNs() - start) / NODES / TICKS;
}

const { state, step } = makeSwarm(NODES);
const encoder = new Encoder(state);
const whole = Buffer.from(encoder.encodeAll());
encoder.discardChanges();
const patches = [];
const ourEncoder = spawn(process.argv[3], ["--in-turns"], { stdio: ["pipe", "pipe", 2] });
const ourTotals = createInterface({ input: ourEncoder.stdout })[Symbol.asyncIterator]();
let [encodingNs, ourEncodingNs] = [0, 0];
for (let tick = 1; tick <= TICKS; tick++) {
  step(tick);
  let patch;
  encodingNs += nsPerNode(() => {
    patch = encoder.encode();
    encoder.discardChanges();
  });
  patches.push(Buffer.from(patch));
  if (tick % HZ) continue;
  ourEncoder.stdin.write("\n");
  ourEncodingNs = Number((await ourTotals.next()).value) / NODES / TICKS;
}
ourEncoder.stdin.end();
const bytes = patches.reduce((sum, patch) => sum + patch.length, 0);
row({ name: "Colyseus: bytes per node and tick", value: bytes / NODES / TICKS, unit: "bytes" });
row({
  name: "encoding, 10,000 nodes",
  value: ourEncodingNs,
  unit: "ns per node",
  reference: encodingNs,
  reference_name: "Colyseus",
  ratio: ourEncodingNs / encodingNs,
  at_most: 1 / 15,
});

const decoder = new Decoder(new State());
decoder.decode(whole);
const theirs = nsPerNode(() => {
  for (const patch of patches) decoder.decode(patch);
});

// Each frame is packed again by itself, as a WebSocket would deliver it.
const frames = [...decodeMulti(readFileSync(process.argv[2]))].filter(([type]) => type !== Type.Heartbeat);
const [key, ...deltas] = frames.splice(0).map((frame) => encode(frame));
const [codec, mirror] = [new Codec(), new Mirror()];
assert.equal(deltas.length, TICKS);
mirror.apply(codec.read(key)[0]);
const ours = nsPerNode(() => {
  for (const delta of deltas) mirror.apply(codec.read(delta)[0]);
});

mirror.table.childrenOf(0).forEach((slot, i) => {
  const x = decoder.state.nodes[i].x / POSITION_UNITS + 960;
  assert.ok(Math.abs(mirror.motion.read(slot, 1)[Channel.X] - x) < 0.3, `the two disagree on where node ${i} is`);
});
assert.equal(mirror.table.childrenOf(0).length, NODES);
row({
  name: "browser: decoding, 10,000 nodes",
  value: ours,
  unit: "ns per node",
  reference: theirs,
  reference_name: "@colyseus/schema",
  ratio: theirs / ours,
  at_least: 5,
});
