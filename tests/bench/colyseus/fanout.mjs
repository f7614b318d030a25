// Fills the room of room.mjs with more and more clients, and prints what a frame costs it and how many it holds.
// The clients only count bytes, so that the server is what runs out.
//
//   node fanout.mjs CORE HZ

import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const HZ = Number(process.argv[3]);
const STEPS = Array.from({ length: 19 }, (_, i) => (HZ === 60 ? 500 + 250 * i : 1000 + 500 * i));
const COSTED_STEP = 1000;
const JOINING_AT_ONCE = 100;
const SETTLE_MS = 500;
const MEASURE_MS = 2000;
const LEAST_HZ = (59 / 60) * HZ;
const LEAST_FRAME_BYTES = 1500;
/** A masked WebSocket frame of one byte, JOIN_ROOM, with which a client says that it is ready for the state. */
const READY = Buffer.from([0x82, 0x81, 0, 0, 0, 0, 10]);

const script = fileURLToPath(new URL("room.mjs", import.meta.url));
const room = spawn("taskset", ["--cpu-list", process.argv[2], process.execPath, script, String(HZ)], {
  stdio: ["pipe", "pipe", 2],
});
const lines = createInterface({ input: room.stdout })[Symbol.asyncIterator]();
const answer = async () => JSON.parse((await lines.next()).value);
const { port } = await answer();
const buffer = Buffer.alloc(256 * 1024);
let received = 0;

async function join() {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: "{}" };
  const seat = await (await fetch(`http://127.0.0.1:${port}/matchmake/joinOrCreate/swarm`, request)).json();
  let greeting = "";
  const callback = (size) => {
    received += size;
    if (greeting === undefined) return;
    greeting += buffer.toString("latin1", 0, size);
    if (!/\r\n\r\n./s.test(greeting)) return;
    greeting = undefined;
    socket.write(READY, () => socket.emit("joined"));
  };
  const socket = connect({ host: "127.0.0.1", port, onread: { buffer, callback } });
  socket.write(
    `GET /${seat.processId}/${seat.roomId}?sessionId=${seat.sessionId} HTTP/1.1\r\nHost: 127.0.0.1\r\n` +
      "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n" +
      "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n",
  );
  await once(socket, "joined");
}

async function totals() {
  room.stdin.write("\n");
  return { ...(await answer()), received };
}

async function measure() {
  await sleep(SETTLE_MS);
  const before = await totals();
  await sleep(MEASURE_MS);
  const after = await totals();
  const grew = (name) => after[name] - before[name];
  const delivered = grew("received") / grew("frames") >= LEAST_FRAME_BYTES;
  const held = delivered && (1000 * grew("ticks")) / grew("ms") >= LEAST_HZ;
  return { held, delivered, microseconds: grew("cpuNs") / 1000 / grew("frames") };
}

// The clients never sleep, nor do ours: waking a reader is charged to the sender, but only on loopback.
const stayAwake = () => setImmediate(stayAwake);
stayAwake();

await join(); // alone, so that only one room is made
let [clients, most] = [1, 0];
for (const step of STEPS) {
  while (clients < step) {
    const more = Math.min(JOINING_AT_ONCE, step - clients);
    await Promise.all(Array.from({ length: more }, join));
    clients += more;
  }
  const { held, delivered, microseconds } = await measure();
  if (step === COSTED_STEP && HZ === 60) {
    const row = delivered ? { value: microseconds, unit: "µs" } : { skipped: "its frames did not reach the clients" };
    console.log(JSON.stringify({ name: "Colyseus: CPU per frame sent, 1,000 clients", ...row }));
  }
  if (held) most = step;
  else if (step >= COSTED_STEP) break;
}
console.log(JSON.stringify({ name: `Colyseus: clients held at ${HZ} Hz on one core`, value: most, unit: "clients" }));
room.stdin.end();
await once(room, "exit");
process.exit(0);
