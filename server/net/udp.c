#include "server/net/udp.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "server/net/listener.h"
#include "shared/log.h"
#include "shared/memory.h"

enum { PACKETS_AT_ONCE = 256, RECEIVE_BUFFER_BYTES = 2 * 1024 * 1024 };

struct sc_udp_port {
    int descriptor;
    sc_net *net;
    sc_watch *watch; /* This is NULL once the port has used its quota for this tick. */
    size_t taken_bytes;
    sc_udp_receiver *receive;
    void *context;
    uint8_t packet[65536];
};

bool sc_endpoint_parse(const char *text, const char *default_host, sc_endpoint *endpoint, sc_error *err) {
    const char *colon = strrchr(text, ':'), *digits = colon ? colon + 1 : text, *host = colon ? text : default_host;
    size_t size = colon ? (size_t)(colon - text) : host ? strlen(host) : 0;
    if (size > 2 && host[0] == '[' && host[size - 1] == ']') {
        host++;
        size -= 2;
    }
    bool numeric = *digits && strlen(digits) <= 5 && digits[strspn(digits, "0123456789")] == '\0';
    long port = numeric ? strtol(digits, NULL, 10) : -1;
    if (!size || size >= sizeof endpoint->host || memchr(host, '/', size) || port < !default_host || port > 65535)
        return sc_fail(err, "expected %s, such as 127.0.0.1:9000; got '%.100s'",
                       default_host ? "PORT or ADDRESS:PORT" : "host:port", text);
    *endpoint = (sc_endpoint){.port = (int)port};
    memcpy(endpoint->host, host, size);
    return true;
}

bool sc_endpoint_resolve(const sc_endpoint *endpoint, bool may_block, sc_address *address, sc_error *err) {
    char service[16];
    snprintf(service, sizeof service, "%d", endpoint->port);
    struct addrinfo *found, hints = {.ai_socktype = SOCK_DGRAM, .ai_flags = may_block ? 0 : AI_NUMERICHOST};
    int status =
        getaddrinfo(strcmp(endpoint->host, "localhost") ? endpoint->host : "127.0.0.1", service, &hints, &found);
    if (status != 0 && !may_block) return sc_fail(err, "'%s' is not an address such as 0.0.0.0", endpoint->host);
    if (status != 0) return sc_fail(err, "cannot find the host '%s': %s", endpoint->host, gai_strerror(status));
    const struct addrinfo *chosen = sc_prefer_ipv4(found);
    *address = (sc_address){.size = chosen->ai_addrlen};
    memcpy(&address->storage, chosen->ai_addr, chosen->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

sc_endpoint sc_address_name(const sc_address *address) {
    sc_endpoint endpoint = {0};
    char service[16] = "";
    getnameinfo((const struct sockaddr *)&address->storage, address->size, endpoint.host, sizeof endpoint.host, service,
                sizeof service, NI_NUMERICHOST | NI_NUMERICSERV);
    endpoint.port = (int)strtol(service, NULL, 10);
    return endpoint;
}

static void on_readable(void *context) {
    sc_udp_port *port = context;
    for (int i = 0; i < PACKETS_AT_ONCE; i++) {
        sc_address from = {.size = sizeof from.storage};
        ssize_t size = recvfrom(port->descriptor, port->packet, sizeof port->packet, 0,
                                (struct sockaddr *)&from.storage, &from.size);
        if (size < 0) return;
        sc_endpoint sender = sc_address_name(&from);
        sc_bytes packet = {port->packet, (size_t)size};
        if (port->receive(port->context, packet, &sender)) port->taken_bytes += sc_udp_weight(packet);
        if (port->taken_bytes < SC_UDP_BYTES_A_TICK) continue;
        sc_watch_cancel(port->watch);
        port->watch = NULL;
        return;
    }
}

void sc_udp_tick(sc_udp_port *port) {
    if (!port) return;
    port->taken_bytes = 0;
    if (!port->watch) port->watch = sc_net_watch(port->net, port->descriptor, on_readable, port);
}

static sc_udp_port *create_port(sc_net *net, int descriptor, sc_udp_receiver *receive, void *context) {
    sc_udp_port *port = SC_NEW(sc_udp_port);
    port->descriptor = descriptor;
    port->receive = receive;
    port->context = context;
    port->net = net;
    sc_udp_tick(port);
    return port;
}

sc_udp_port *sc_udp_listen(sc_net *net, const sc_endpoint *endpoint, const char *what, sc_udp_receiver *receive,
                           void *context, sc_error *err) {
    sc_address address;
    if (!sc_endpoint_resolve(endpoint, true, &address, err)) {
        sc_error_prefix(err, "cannot listen for %s", what);
        return NULL;
    }
    int descriptor = socket(address.storage.ss_family, SOCK_DGRAM, 0);
    if (descriptor < 0 || bind(descriptor, (struct sockaddr *)&address.storage, address.size) != 0) {
        sc_error_set(err, "cannot listen for %s on %s port %d: %s", what, endpoint->host, endpoint->port,
                     errno == EADDRINUSE ? "the port is in use" : strerror(errno));
        if (descriptor >= 0) close(descriptor);
        return NULL;
    }
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    /* The large buffer holds the packets that arrive during a reload. */
    setsockopt(descriptor, SOL_SOCKET, SO_RCVBUF, &(int){RECEIVE_BUFFER_BYTES}, sizeof(int));
    getsockname(descriptor, (struct sockaddr *)&address.storage, &address.size);
    sc_endpoint bound = sc_address_name(&address);
    sc_log_info("listening for %s on %s port %d", what, bound.host, bound.port);

    return create_port(net, descriptor, receive, context);
}

sc_udp_port *sc_udp_open(sc_net *net, int family, sc_udp_receiver *receive, void *context) {
    int descriptor = socket(family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0) return NULL;
    setsockopt(descriptor, SOL_SOCKET, SO_BROADCAST, &(int){1}, sizeof(int));
    return create_port(net, descriptor, receive, context);
}

bool sc_udp_send(sc_udp_port *port, const sc_address *to, sc_bytes packet) {
    const struct sockaddr *address = (const struct sockaddr *)&to->storage;
    return sendto(port->descriptor, packet.data, packet.size, MSG_DONTWAIT, address, to->size) >= 0;
}

void sc_udp_close(sc_udp_port *port) {
    if (!port) return;
    sc_watch_cancel(port->watch);
    close(port->descriptor);
    free(port);
}
