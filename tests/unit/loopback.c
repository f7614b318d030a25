#include "tests/unit/loopback.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdlib.h>

#include "shared/log.h"

void must(bool good, const char *what) {
    if (good) return;
    sc_log_error("cannot %s", what);
    exit(1);
}

int loopback_connect(int port) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int client = socket(AF_INET, SOCK_STREAM, 0);
    must(client >= 0 && connect(client, (struct sockaddr *)&address, sizeof address) == 0, "connect; see ulimit -n");
    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return client;
}

int loopback_ask_for_websocket(int port) {
    static const char request[] = "GET /ws HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                                  "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n"
                                  "Sec-WebSocket-Protocol: scenecast.v1\r\n\r\n";
    int client = loopback_connect(port);
    must(send(client, request, sizeof request - 1, 0) > 0, "ask for a WebSocket");
    return client;
}
