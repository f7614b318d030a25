// What this browser remembers of one server, across tabs and restarts. Where storage is forbidden, it remembers nothing.

/** The key includes the path, so that servers under different sub-paths of one origin do not share values. */
const keyOf = (name: string): string => `scenecast ${new URL(".", location.href).pathname} ${name}`;

export function recall(name: string): string | undefined {
  try {
    return localStorage.getItem(keyOf(name)) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(name: string, value: string): void {
  try {
    localStorage.setItem(keyOf(name), value);
  } catch {
    // The caller's own copy lasts as long as the page.
  }
}

/** Returns the secret from which the server derives `client.uid`. It is made on the first visit. */
export function deviceSecret(): string {
  const secret = recall("secret") || crypto.getRandomValues(new Uint32Array(4)).join("-");
  remember("secret", secret);
  return secret;
}
