// The swarm workload as Colyseus state: the motion of tests/bench/swarm.lua in closed form, in int16 fields.

import { Encoder, schema, t } from "@colyseus/schema";

Encoder.BUFFER_SIZE = 1024 * 1024;

const Node = schema(
  { x: t.int16(), y: t.int16(), rotation: t.uint16(), scale: t.uint16(), opacity: t.uint8() },
  "Node",
);
export const State = schema({ nodes: t.array(Node) }, "State");

export const POSITION_UNITS = 16;

function drawPaths(count) {
  let seed = 1;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  const offset = () => 600 * random() - 300;
  return Array.from({ length: count }, () => ({
    ...{ x0: 1920 * random(), y0: 1080 * random(), seconds: 1 + 3 * random() },
    ...{ dx: offset(), dy: offset(), ax: offset(), ay: offset(), bx: offset(), by: offset() },
  }));
}

function move(node, kind, path, tick) {
  const legs = tick / 60 / path.seconds;
  const linear = Math.floor(legs) % 2 === 0 ? legs % 1 : 1 - (legs % 1);
  const p = kind === 1 ? 0.5 - 0.5 * Math.cos(Math.PI * linear) : linear;
  let [x, y] = [path.dx * p, path.dy * p];
  if (kind === 2) {
    const [first, second] = [3 * (1 - p) ** 2 * p, 3 * (1 - p) * p ** 2];
    x = first * path.ax + second * path.bx + p ** 3 * path.dx;
    y = first * path.ay + second * path.by + p ** 3 * path.dy;
    node.rotation = Math.round(65536 * legs) & 0xffff;
  } else if (kind === 3) {
    const hop = (2 * p) % 1;
    y += 320 * hop * (1 - hop);
    node.scale = Math.round(1024 * (1 + 0.5 * p));
    node.opacity = Math.trunc(255 - 191 * p);
  }
  // Measured from the middle of the stage, every position fits 16 bits.
  node.x = Math.round((path.x0 + x - 960) * POSITION_UNITS);
  node.y = Math.round((path.y0 + y - 540) * POSITION_UNITS);
}

/** Returns the state at tick 0, and a function that moves it to any tick. */
export function makeSwarm(count) {
  const paths = drawPaths(count);
  const nodes = paths.map(() => new Node({ x: 0, y: 0, rotation: 0, scale: 1024, opacity: 255 }));
  const state = new State();
  for (const node of nodes) state.nodes.push(node);
  const step = (tick) => {
    for (let i = 0; i < count; i++) move(nodes[i], i % 4, paths[i], tick);
  };
  step(0);
  return { state, step };
}

export function cpuNs() {
  const { user, system } = process.cpuUsage();
  return 1000 * (user + system);
}
