#include "server/net/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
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

static void set_option(int descriptor, int level, int name, int value) {
    setsockopt(descriptor, level, name, &value, sizeof value);
}

static void set_nonblocking_cloexec(int descriptor) {
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    fcntl(descriptor, F_SETFL, O_NONBLOCK);
}

static int listen_at(const struct addrinfo *address) {
    int descriptor = socket(address->ai_family, SOCK_STREAM, 0);
    if (descriptor < 0) return -1;
    set_nonblocking_cloexec(descriptor);
    set_option(descriptor, SOL_SOCKET, SO_REUSEADDR, 1);
    if (address->ai_family == AF_INET6) set_option(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    if (bind(descriptor, address->ai_addr, address->ai_addrlen) == 0 && listen(descriptor, BACKLOG) == 0)
        return descriptor;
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

static void find_lan_address(char *host, size_t size) {
    struct ifaddrs *all;
    if (getifaddrs(&all) != 0) return;
    for (const struct ifaddrs *each = all; each; each = each->ifa_next) {
        if (!each->ifa_addr || each->ifa_addr->sa_family != AF_INET) continue;
        if ((each->ifa_flags & (IFF_RUNNING | IFF_LOOPBACK)) != IFF_RUNNING) continue;
        inet_ntop(AF_INET, &((const struct sockaddr_in *)each->ifa_addr)->sin_addr, host, size);
        if (!is_virtual(each->ifa_name)) break;
    }
    freeifaddrs(all);
}

static void describe(sc_listener *listener) {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } bound = {.v6 = {0}};
    socklen_t size = sizeof bound;
    getsockname(listener->descriptor, &bound.any, &size);
    bool v6 = bound.any.sa_family == AF_INET6;
    bool everywhere = v6 ? IN6_IS_ADDR_UNSPECIFIED(&bound.v6.sin6_addr) : bound.v4.sin_addr.s_addr == INADDR_ANY;
    listener->port = ntohs(v6 ? bound.v6.sin6_port : bound.v4.sin_port);
    listener->loopback = v6 ? IN6_IS_ADDR_LOOPBACK(&bound.v6.sin6_addr) : ntohl(bound.v4.sin_addr.s_addr) >> 24 == 127;

    char text[INET6_ADDRSTRLEN] = "127.0.0.1";
    const void *address = v6 ? (const void *)&bound.v6.sin6_addr : (const void *)&bound.v4.sin_addr;
    if (!everywhere) inet_ntop(bound.any.sa_family, address, text, sizeof text);
    snprintf(listener->host, sizeof listener->host, strchr(text, ':') ? "[%s]" : "%s", text);
    memcpy(listener->lan_host, listener->host, sizeof listener->host);
    if (everywhere) find_lan_address(listener->lan_host, sizeof listener->lan_host);
}

static const char *advice(int cause) {
    switch (cause) {
    case EADDRINUSE: return "the port is in use; stop the other program, or choose another with --port";
    case EADDRNOTAVAIL: return "that is not an address of this machine; --listen 0.0.0.0 means all of them";
    case EACCES: return "permission denied; ports below 1024 need privileges";
    default: return strerror(cause);
    }
}

const struct addrinfo *sc_prefer_ipv4(const struct addrinfo *found) {
    for (const struct addrinfo *each = found; each; each = each->ai_next)
        if (each->ai_family == AF_INET) return each;
    return found;
}

bool sc_listener_open(sc_listener *listener, const char *address, int port, sc_error *err) {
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

    listener->descriptor = listen_at(sc_prefer_ipv4(found));
    int cause = errno;
    freeaddrinfo(found);
    if (listener->descriptor < 0) return sc_fail(err, "cannot listen on %s port %d: %s", address, port, advice(cause));
    describe(listener);
    return true;
}

int sc_listener_accept(const sc_listener *listener) {
    int descriptor = accept(listener->descriptor, NULL, NULL);
    if (descriptor < 0) return -1;
    set_nonblocking_cloexec(descriptor);
    set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
#ifdef TCP_NOTSENT_LOWAT
    /* Without this option, the kernel buffers megabytes for a stalled reader, and the server never sees the stall. */
    set_option(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_BYTES);
#endif
    return descriptor;
}

size_t sc_listener_set_descriptor_limit(size_t clients) {
    /* A client may hold a second socket for its assets. libwebsockets sizes its tables by the descriptor limit, so a
     * needlessly high limit is lowered. */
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
