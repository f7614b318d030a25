/* Tells systemd how the service is doing, if it has set NOTIFY_SOCKET. The protocol is one datagram of text, which is
 * not worth a dependency on libsystemd. */
#pragma once

#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

typedef struct {
    int socket; /* The socket is -1 if systemd is not listening. */
    struct sockaddr_un address;
    socklen_t address_size;
    int64_t watchdog_period_us, next_watchdog_us; /* The period is 0 if there is no watchdog. */
} sc_notifier;

void sc_notifier_init(sc_notifier *notifier);
void sc_notifier_finish(sc_notifier *notifier);
/* Sends a state such as "READY=1", without blocking. */
void sc_notifier_send(const sc_notifier *notifier, const char *state);
/* Feeds the watchdog. Call it after each tick, so that a server whose tick is stuck is restarted. */
void sc_notifier_tick(sc_notifier *notifier, int64_t now_us);
