export const UNKNOWN = "–";

/** Compares names so that "r2" comes before "r10". */
export const byName = new Intl.Collator("en", { numeric: true }).compare;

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

export function byteCount(bytes: number): string {
  if (bytes >= 1e9) return `${short(bytes / 1e9)} GB`;
  if (bytes >= 1e6) return `${short(bytes / 1e6)} MB`;
  return bytes >= 1e3 ? `${short(bytes / 1e3)} kB` : `${Math.round(bytes)} B`;
}

export function byteRate(bytes: number): string {
  return `${byteCount(bytes)}/s`;
}

/** Writes a clip's length as minutes and seconds. */
export function clockTime(seconds: number): string {
  const whole = Math.ceil(seconds - 0.1);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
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
