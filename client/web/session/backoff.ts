/** Returns the wait after `failures` failures: it starts at `firstMs` and doubles up to `longestMs`. */
export function backoff(firstMs: number, longestMs: number, failures: number): number {
  return Math.min(firstMs * 2 ** failures, longestMs);
}
