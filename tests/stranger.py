"""The tests under promises/release_1_0 are never edited, and import WebSocketClient under this name."""

from ws_client import WebSocketClient


class Stranger(WebSocketClient):
    farewell = WebSocketClient.wait_closed
