export const UNKNOWN = "–";

export function count(value: number): string {
  return value.toLocaleString("en");
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

function short(value: number): string {
  return String(value >= 100 ? Math.round(value) : Number(value.toPrecision(2)));
}

export function milliseconds(value: number | null): string {
  return value === null ? UNKNOWN : `${short(value)} ms`;
}

export function frameRate(fps: number | null): string {
  if (fps === null) return UNKNOWN;
  return fps > 0 ? `${short(fps)} fps` : "still";
}

export function byteRate(bytes: number): string {
  if (bytes >= 1e6) return `${short(bytes / 1e6)} MB/s`;
  return bytes >= 1e3 ? `${short(bytes / 1e3)} kB/s` : `${Math.round(bytes)} B/s`;
}

export function duration(seconds: number): string {
  if (seconds >= 2 * 86400) return `${Math.floor(seconds / 86400)} days`;
  if (seconds >= 2 * 3600) return `${Math.floor(seconds / 3600)} h`;
  return seconds >= 120 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds)} s`;
}

export function ago(time: number | null, now: number): string {
  if (time === null) return "never";
  return now - time < 3 ? "now" : `${duration(now - time)} ago`;
}

export function size(width: number | null, height: number | null): string {
  return width && height ? `${Math.round(width)} × ${Math.round(height)}` : "";
}
