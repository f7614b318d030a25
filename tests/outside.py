"""The tests under promises/release_1_0 are never edited, and import api_client under this name."""

from api_client import Subscriber, ask, free_port, metrics, nodes, osc_bundle, osc_message
from api_client import UdpSender as Datagrams

__all__ = ["Datagrams", "Subscriber", "ask", "free_port", "metrics", "nodes", "osc_bundle", "osc_message"]
