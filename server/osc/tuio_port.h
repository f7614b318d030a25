/* These are the UDP ports that sc.tuio opens. Each tracker that sends to one becomes a local client. */
#pragma once

#include "server/clients/clients.h"
#include "server/input/queue.h"
#include "server/net/udp.h"

typedef struct sc_tuio_ports sc_tuio_ports;

typedef struct {
    sc_endpoint listen;
    sc_local_desc place; /* The place says where the touches go. Its device and peer are not used. */
    double stuck_after; /* A tracker's touches are cancelled after this many seconds of silence. With 0, that depends on
                           the tracker. */
} sc_tuio_port_desc;

/* If `net` is NULL, no port is ever opened. */
sc_tuio_ports *sc_tuio_ports_create(sc_net *net, sc_input_queue *inputs, sc_clients *clients);
/* Accepts NULL. */
void sc_tuio_ports_destroy(sc_tuio_ports *ports);

/* Replaces the ports with those of a new show. A socket that both shows listen on stays open. */
void sc_tuio_ports_replace(sc_tuio_ports *ports, const sc_tuio_port_desc *descs, size_t count);
void sc_tuio_ports_add(sc_tuio_ports *ports, const sc_tuio_port_desc *desc);

/* Turns an SC_INPUT_TUIO_PACKET into touches, which runs the scene's callbacks. */
void sc_tuio_ports_apply(sc_tuio_ports *ports, const sc_input *input);
/* Retries the binds that failed, and cancels the touches of silent trackers. Call it after the inputs are applied. */
void sc_tuio_ports_tick(sc_tuio_ports *ports, int64_t now_us);

typedef struct {
    uint64_t frames;             /* These packets held cursors. */
    uint64_t malformed, flooded; /* These packets were dropped. */
} sc_tuio_counts;

sc_tuio_counts sc_tuio_ports_count(const sc_tuio_ports *ports);
