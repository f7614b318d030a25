/* Tells systemd how the service is doing, if it has set NOTIFY_SOCKET. The protocol is one datagram of text, which is
 * not worth a dependency on libsystemd. */
#pragma once

#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

typedef struct {
    int socket; /* -1: nobody listens */
    struct sockaddr_un address;
    socklen_t address_size;
    int64_t watchdog_period_us, next_watchdog_us; /* a period of 0: there is no watchdog */
} sc_notifier;

void sc_notifier_init(sc_notifier *notifier);
void sc_notifier_finish(sc_notifier *notifier);
/* "READY=1", say. Never blocks. */
void sc_notifier_say(const sc_notifier *notifier, const char *state);
/* Call it after each tick, so that a server whose tick is stuck is restarted. */
void sc_notifier_tick(sc_notifier *notifier, int64_t now_us);
