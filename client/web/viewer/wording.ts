/** These are the viewer's own words. A scene replaces them by name, with the `messages` of sc.page. */
export const DEFAULT_WORDING = {
  connecting: "Looking for the server…",
  blocked_detail: "The page has loaded, but cannot connect. Try the server by its name, not its IP address.",
  reconnecting: "Reconnecting…",
  full: "The server is full",
  full_detail: "Keep this page open. It joins by itself when there is room.",
  wrong_key: "The key is wrong or missing",
  wrong_key_detail: "Scan the code again, or ask for a new link.",
  kicked: "You have been disconnected",
  kicked_action: "Join again",
  replaced: "This is now open in another tab",
  replaced_action: "Use it here",
  refused: "The server turned this page away",
  no_webgl: "This browser cannot draw the show",
  no_webgl_detail: "It needs WebGL, which is missing or switched off.",
  tap_for_sound: "Tap for sound",
  ok: "OK",
  cancel: "Cancel",
};

export type Wording = typeof DEFAULT_WORDING;
