/* Sends any bytes to server/net over loopback, as HTTP or after a WebSocket handshake. The input's first byte chooses
 * which, and the size of the pieces that the rest is sent in. */
#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "server/net/net.h"
#include "shared/memory.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void respond_with_body(void *context, sc_request *request, sc_bytes body) {
    (void)context;
    sc_buffer *copy = sc_buffer_from(body.data, body.size);
    sc_request_respond(request, &(sc_response){200, "text/plain", .body = copy});
    sc_buffer_release(copy);
}

static void on_request(void *context, sc_request *request) {
    const sc_request_head *head = sc_request_about(request);
    if (head->method == SC_PUT)
        sc_request_read_body(request, 100, respond_with_body, context);
    else if (strcmp(head->path, "/file") == 0)
        sc_request_respond_file(request, &(sc_response){200, .media_type = "video/mp4"}, open("/dev/zero", O_RDONLY), 0,
                                1000);
    else
        sc_request_refuse(request, 404, NULL, "%s?%s", head->path, head->query);
}

static void echo(void *context, const sc_connection_event *event) {
    if (event->type != SC_CONNECTION_MESSAGE) return;
    sc_port port = sc_net_port(context);
    sc_buffer *copy = sc_buffer_from(event->message.data, event->message.size);
    port.send(context, event->connection, copy);
    sc_buffer_release(copy);
    if (!event->message.size) port.close(context, event->connection, 4000, "an empty message");
    port.flush(context);
}

static int connect_to(const sc_net *net) {
    uint16_t port = (uint16_t)strtol(strrchr(sc_net_url(net), ':') + 1, NULL, 10);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int peer = socket(AF_INET, SOCK_STREAM, 0);
    /* libFuzzer's timer may interrupt the call, and the connection is then still made. */
    if (connect(peer, (struct sockaddr *)&address, sizeof address) != 0 && errno != EINTR) abort();
    setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    /* Closing with a reset leaves no port in TIME_WAIT. */
    setsockopt(peer, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    return peer;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char handshake[] = "GET /ws HTTP/1.1\r\nUpgrade: websocket\r\nSec-WebSocket-Key: A\r\n"
                                    "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Protocol: scenecast.v1\r\n\r\n";
    if (!size) return 0;
    sc_net *net = sc_net_create(&(sc_net_desc){.max_clients = 1}, NULL);
    if (!net) abort();
    sc_net_on_request(net, on_request, NULL);
    sc_net_on_connection(net, echo, net);
    int peer = connect_to(net);
    sc_net_serve(net, 0);
    if (data[0] & 1) send(peer, handshake, sizeof handshake - 1, MSG_NOSIGNAL);
    for (size_t at = 1, piece = 1 + (size_t)(data[0] >> 1) * 3; at < size; at += piece) {
        send(peer, data + at, SC_MIN(piece, size - at), MSG_NOSIGNAL | MSG_DONTWAIT);
        sc_net_serve(net, 0);
    }
    close(peer);
    sc_net_destroy(net);
    return 0;
}
