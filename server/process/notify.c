#include "server/process/notify.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "shared/log.h"

enum { REPORTS_PER_TIMEOUT = 4 };

static long long number_in(const char *variable, long long fallback) {
    const char *text = getenv(variable);
    return text ? strtoll(text, NULL, 10) : fallback;
}

void sc_notifier_init(sc_notifier *notifier) {
    *notifier = (sc_notifier){.socket = -1, .address.sun_family = AF_UNIX};
    const char *path = getenv("NOTIFY_SOCKET");
    if (!path || !*path) return;
    size_t size = strlen(path);
    if ((*path != '/' && *path != '@') || size >= sizeof notifier->address.sun_path) {
        sc_log_warning("NOTIFY_SOCKET is ignored: '%s' is not the address of a Unix socket", path);
        return;
    }
    memcpy(notifier->address.sun_path, path, size);
    if (*path == '@') notifier->address.sun_path[0] = '\0';
    notifier->address_size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + size);
    notifier->socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (number_in("WATCHDOG_PID", getpid()) == getpid())
        notifier->watchdog_period_us = number_in("WATCHDOG_USEC", 0) / REPORTS_PER_TIMEOUT;
}

void sc_notifier_finish(sc_notifier *notifier) {
    if (notifier->socket >= 0) close(notifier->socket);
}

void sc_notifier_send(const sc_notifier *notifier, const char *state) {
    if (notifier->socket < 0) return;
    sendto(notifier->socket, state, strlen(state), MSG_NOSIGNAL, (const struct sockaddr *)&notifier->address,
           notifier->address_size);
}

void sc_notifier_tick(sc_notifier *notifier, int64_t now_us) {
    if (notifier->watchdog_period_us <= 0 || now_us < notifier->next_watchdog_us) return;
    sc_notifier_send(notifier, "WATCHDOG=1");
    notifier->next_watchdog_us = now_us + notifier->watchdog_period_us;
}
