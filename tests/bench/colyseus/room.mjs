// A Colyseus server with one room of 200 swarm nodes, which it patches as many times a second as its argument says.
// It prints its port, and then answers each line on stdin with its totals so far.

import { createInterface } from "node:readline";
import { Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { cpuNs, makeSwarm } from "./swarm.mjs";

const hz = Number(process.argv[2]);
const totals = { ticks: 0, frames: 0 };

class SwarmRoom extends Room {
  onCreate() {
    const { state, step } = makeSwarm(200);
    this.state = state;
    this.patchRate = null; // its own timer counts whole milliseconds, which cannot make 60 Hz
    let due = performance.now();
    const tick = () => {
      step((++totals.ticks * 60) / hz);
      this.broadcastPatch();
      totals.frames += this.clients.length;
      // It may catch up on a few late ticks, as scenecast does, and drops the rest.
      due = Math.max(due + 1000 / hz, performance.now() - 4000 / hz);
      if (due > performance.now()) setTimeout(tick, due - performance.now());
      else setImmediate(tick);
    };
    tick();
  }
}

const transport = new WebSocketTransport({ pingInterval: 0 });
const server = new Server({ transport, greet: false, gracefullyShutdown: false });
server.define("swarm", SwarmRoom);
await server.listen(0, "127.0.0.1");
console.log(JSON.stringify({ port: transport.server.address().port }));
for await (const _ of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify({ ...totals, cpuNs: cpuNs(), ms: performance.now() }));
}
process.exit(0);
