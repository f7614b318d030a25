// Usage: node replay.mjs RECORDING...
// Plays what tests/tools/record_stream wrote into the browser's mirror. For each file it prints the number of ticks, on every
// one of which its hash was that of the C mirror.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { webSource } from "./packages.mjs";

const { Codec, Mirror, Type } = await webSource("protocol/messages", "protocol/mirror");

for (const file of process.argv.slice(2)) {
  const mirror = new Mirror();
  let ticks = 0;
  for (const message of new Codec().read(readFileSync(file))) {
    if (message.type === Type.Heartbeat) {
      assert.equal(mirror.secondHash(), message.hashes[0].second, `${file} differs at tick ${message.tick}`);
      assert.equal(mirror.hash(), message.hashes[0].hash, `${file} differs at tick ${message.tick}`);
      ticks++;
    } else {
      mirror.apply(message);
    }
  }
  console.log(ticks);
}
