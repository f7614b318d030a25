"""nginx in front of a server, with TLS and under a sub-path, set up as the manual says."""

import socket

from api_client import free_port, make_certificate
from harness import ROOT, Process, wait_until


class Proxy(Process):
    """Takes its port at once, so that the server can be told `url`; `start` then points it at the server."""

    def __init__(self, folder):
        self.folder, self.stopped = folder, True
        self.port = free_port()
        self.url = f"https://127.0.0.1:{self.port}/wall/"
        self.certificate = folder / "proxy-cert.pem"
        self.access_log = folder / "access.log"

    def start(self, server):
        folder, key = self.folder, self.folder / "proxy-key.pem"
        make_certificate(self.certificate, key)
        location = (ROOT / "docs/deployment.md").read_text("utf-8").split("```nginx\n")[1].split("```")[0]
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (folder / "nginx.conf").write_text(f"""
            daemon off; master_process off; pid {folder}/nginx.pid; events {{}}
            http {{ access_log {self.access_log}; {"".join(f"{kind}_temp_path {folder};" for kind in kinds)}
              server {{ listen 127.0.0.1:{self.port} ssl; ssl_certificate {self.certificate}; ssl_certificate_key {key};
                {location.replace("7420", str(server.port))} }} }}""")
        super().__init__("nginx", "-p", folder, "-e", "stderr", "-c", folder / "nginx.conf")
        wait_until(self.listening, lambda: f"nginx to listen:\n{self.output()}")

    def listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
