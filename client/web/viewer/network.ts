// Every URL here is relative to the page, so the viewer works behind any proxy and under any sub-path.

import { SUBPROTOCOL } from "../protocol/messages";
import type { Socket, SocketEvents } from "../session/connection";

/** A download that brings nothing for this long is given up, and tried again. */
const STALL_MS = 15_000;

export function dial(events: SocketEvents, afterEvent: () => void): Socket {
  const socket = new WebSocket(new URL("ws", location.href).href.replace(/^http/, "ws"), SUBPROTOCOL);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => events.opened(performance.now());
  socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => events.received(new Uint8Array(data), performance.now());
  socket.onclose = ({ code, reason }) => {
    events.closed(code, reason, performance.now());
    afterEvent();
  };
  return {
    send: (data) => {
      if (socket.readyState === WebSocket.OPEN) socket.send(data);
    },
    close: () => {
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}

export async function download(asset: string): Promise<Blob> {
  const abort = new AbortController();
  let timer = 0;
  const progress = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => abort.abort(), STALL_MS);
  };
  try {
    progress();
    const response = await fetch(`assets/${asset}`, { signal: abort.signal });
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    const reader = response.body.getReader();
    const parts: BlobPart[] = [];
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      parts.push(part.value);
      progress();
    }
    return new Blob(parts, { type: response.headers.get("Content-Type") ?? "" });
  } finally {
    clearTimeout(timer);
  }
}
