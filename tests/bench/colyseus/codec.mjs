// Usage: node codec.mjs RECORDING
// Encodes and decodes swarm at 10,000 nodes with @colyseus/schema, and decodes the recording of the same motion with the
// browser viewer's own code. Times are CPU time, the collector's threads included.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Decoder, Encoder } from "@colyseus/schema";
import { webPackage, webSource } from "../../web/packages.mjs";
import { cpuNs, makeSwarm, POSITION_UNITS, State } from "./swarm.mjs";

const NODES = 10_000;
const TICKS = 600;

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
let encodingNs = 0;
for (let tick = 1; tick <= TICKS; tick++) {
  step(tick);
  let patch;
  encodingNs += nsPerNode(() => {
    patch = encoder.encode();
    encoder.discardChanges();
  });
  patches.push(Buffer.from(patch));
}
const bytes = patches.reduce((sum, patch) => sum + patch.length, 0);
row({ name: "Colyseus: bytes per node and tick", value: bytes / NODES / TICKS, unit: "bytes" });
row({ name: "Colyseus: encoding", value: encodingNs, unit: "ns per node" });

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

mirror.store.childrenOf(0).forEach((slot, i) => {
  const x = decoder.state.nodes[i].x / POSITION_UNITS + 960;
  assert.ok(Math.abs(mirror.motion.read(slot, 1)[Channel.X] - x) < 0.3, `the two disagree on where node ${i} is`);
});
assert.equal(mirror.store.childrenOf(0).length, NODES);
row({
  name: "browser: decoding, 10,000 nodes",
  value: ours,
  unit: "ns per node",
  reference: theirs,
  reference_name: "@colyseus/schema",
  ratio: theirs / ours,
  at_least: 5,
});
