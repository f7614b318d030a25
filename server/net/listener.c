#include "server/net/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "shared/log.h"
#include "shared/memory.h"

enum {
    BACKLOG = 4096,
    OWN_DESCRIPTORS = 48, /* These are kept for the scene's files, fonts and the store. */
    SPARE_SOCKETS = 1024,
    UNSENT_BYTES = 64 * 1024,
};

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} ip_address;

/* Writes an address as text. An IPv4 peer of an IPv6 socket gets its IPv4 form. */
static void write_address(const ip_address *address, char text[INET6_ADDRSTRLEN]) {
    if (address->any.sa_family == AF_INET)
        inet_ntop(AF_INET, &address->v4.sin_addr, text, INET6_ADDRSTRLEN);
    else if (IN6_IS_ADDR_V4MAPPED(&address->v6.sin6_addr))
        inet_ntop(AF_INET, address->v6.sin6_addr.s6_addr + 12, text, INET6_ADDRSTRLEN);
    else
        inet_ntop(AF_INET6, &address->v6.sin6_addr, text, INET6_ADDRSTRLEN);
}

static void set_option(int descriptor, int level, int name, int value) {
    setsockopt(descriptor, level, name, &value, sizeof value);
}

static int listen_at(const struct addrinfo *address, bool shared, bool any_port) {
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0) return -1;
    set_option(descriptor, SOL_SOCKET, SO_REUSEADDR, 1);
    /* Asked for any port, the system could pick one that others share. So such a socket is shared only once it is
     * bound. */
    if (shared && !any_port) set_option(descriptor, SOL_SOCKET, SO_REUSEPORT, 1);
    if (address->ai_family == AF_INET6) set_option(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    bool bound = bind(descriptor, address->ai_addr, address->ai_addrlen) == 0;
    if (bound && shared) set_option(descriptor, SOL_SOCKET, SO_REUSEPORT, 1);
    if (bound && listen(descriptor, BACKLOG) == 0) return descriptor;
    int cause = errno;
    close(descriptor);
    errno = cause;
    return -1;
}

/* Bridges for containers and virtual machines are up too, but no phone is on them. */
static bool is_virtual(const char *interface) {
    static const char *const prefixes[] = {"docker", "br-", "virbr", "veth", "vmnet", "lxc", "tun", "utun"};
    for (size_t i = 0; i < SC_COUNT(prefixes); i++)
        if (strncmp(interface, prefixes[i], strlen(prefixes[i])) == 0) return true;
    return false;
}

bool sc_listener_update_lan_host(sc_listener *listener) {
    struct ifaddrs *all;
    if (!listener->on_all_addresses || getifaddrs(&all) != 0) return false;
    char best[sizeof listener->lan_host] = "";
    int best_rank = 0;
    for (const struct ifaddrs *each = all; each; each = each->ifa_next) {
        if (!each->ifa_addr || each->ifa_addr->sa_family != AF_INET) continue;
        if ((each->ifa_flags & (IFF_RUNNING | IFF_LOOPBACK)) != IFF_RUNNING) continue;
        char text[sizeof best] = "";
        inet_ntop(AF_INET, &((const struct sockaddr_in *)each->ifa_addr)->sin_addr, text, sizeof text);
        /* A link-local address usually means that DHCP has not answered yet. Among equals, the one in use stays. */
        int kind = is_virtual(each->ifa_name) ? 1 : strncmp(text, "169.254.", 8) == 0 ? 2 : 3;
        int rank = 2 * kind + (strcmp(text, listener->lan_host) == 0);
        if (rank <= best_rank) continue;
        best_rank = rank;
        memcpy(best, text, sizeof best);
    }
    freeifaddrs(all);
    /* While the network is down, the last address is the best guess at the next one. */
    if (!best_rank || strcmp(best, listener->lan_host) == 0) return false;
    memcpy(listener->lan_host, best, sizeof best);
    return true;
}

static void describe(sc_listener *listener) {
    ip_address bound = {.v6 = {0}};
    socklen_t size = sizeof bound;
    getsockname(listener->descriptor, &bound.any, &size);
    bool v6 = bound.any.sa_family == AF_INET6;
    listener->on_all_addresses =
        v6 ? IN6_IS_ADDR_UNSPECIFIED(&bound.v6.sin6_addr) : bound.v4.sin_addr.s_addr == INADDR_ANY;
    listener->port = ntohs(v6 ? bound.v6.sin6_port : bound.v4.sin_port);
    listener->loopback = v6 ? IN6_IS_ADDR_LOOPBACK(&bound.v6.sin6_addr) : ntohl(bound.v4.sin_addr.s_addr) >> 24 == 127;

    char text[INET6_ADDRSTRLEN] = "127.0.0.1";
    if (!listener->on_all_addresses) write_address(&bound, text);
    snprintf(listener->host, sizeof listener->host, strchr(text, ':') ? "[%s]" : "%s", text);
    memcpy(listener->lan_host, listener->host, sizeof listener->host);
    sc_listener_update_lan_host(listener);
}

static const char *advice(int cause) {
    switch (cause) {
    case EADDRINUSE: return "the port is in use; stop the other program, or choose another with --port";
    case EADDRNOTAVAIL: return "that is not an address of this machine; --listen 0.0.0.0 means all of them";
    case EACCES: return "permission denied; ports below 1024 need privileges";
    default: return strerror(cause);
    }
}

bool sc_host_is_loopback(const char *host) {
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1) return ntohl(address.s_addr) >> 24 == 127;
    return strcasecmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0;
}

const struct addrinfo *sc_prefer_ipv4(const struct addrinfo *found) {
    for (const struct addrinfo *each = found; each; each = each->ai_next)
        if (each->ai_family == AF_INET) return each;
    return found;
}

bool sc_listener_open(sc_listener *listener, const char *address, int port, bool shared, sc_error *err) {
    *listener = (sc_listener){.descriptor = -1};
    char name[256], service[16];
    size_t size = strlen(address);
    bool bracketed = size > 2 && address[0] == '[' && address[size - 1] == ']';
    snprintf(name, sizeof name, "%.*s", (int)(bracketed ? size - 2 : size), address + bracketed);
    snprintf(service, sizeof service, "%d", port);
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int status = getaddrinfo(name, service, &hints, &found);
    if (status != 0)
        return sc_fail(err, "cannot listen on '%s': %s; --listen takes an address such as 0.0.0.0, and --port the port",
                       address, gai_strerror(status));

    listener->descriptor = listen_at(sc_prefer_ipv4(found), shared, port == 0);
    int cause = errno;
    freeaddrinfo(found);
    if (listener->descriptor < 0) return sc_fail(err, "cannot listen on %s port %d: %s", address, port, advice(cause));
    describe(listener);
    return true;
}

int sc_listener_accept(const sc_listener *listener, char peer[INET6_ADDRSTRLEN]) {
    ip_address address = {.v6 = {0}};
    int descriptor =
        accept4(listener->descriptor, &address.any, &(socklen_t){sizeof address}, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (descriptor < 0) return -1;
    write_address(&address, peer);
    set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
#ifdef TCP_NOTSENT_LOWAT
    /* Without this option, the kernel buffers megabytes for a stalled reader, and the server never sees the stall. */
    set_option(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_BYTES);
#endif
    return descriptor;
}

size_t sc_listener_set_descriptor_limit(size_t clients) {
    /* A client may hold a second socket for its assets. A higher limit is lowered, which bounds the memory that idle
     * sockets can take. */
    rlim_t wanted = 2 * (rlim_t)clients + SPARE_SOCKETS + OWN_DESCRIPTORS;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit changed = {SC_MIN(wanted, limit.rlim_max), limit.rlim_max};
    if (setrlimit(RLIMIT_NOFILE, &changed) == 0) limit = changed;
    size_t available = limit.rlim_cur > OWN_DESCRIPTORS ? (size_t)limit.rlim_cur - OWN_DESCRIPTORS : 1;
    if (available < clients)
        sc_log_warning("the limit on open files leaves room for %zu connections, fewer than --max-clients %zu; raise "
                       "it with `ulimit -n` or LimitNOFILE",
                       available, clients);
    return available;
}
