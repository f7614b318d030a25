/* The part of the content layer that outlasts a reload: the images, the threads that read files, and the answers to
 * requests for assets. All of a server's shows share one service. */
#pragma once

#include "server/content/downloads.h"
#include "server/content/loader.h"
#include "server/input/queue.h"

typedef struct sc_content_service {
    sc_image_store *images;
    sc_clip_store *clips;
    sc_loader *loader;
    sc_downloads *downloads;
    sc_input_queue *inputs; /* A load that has finished is announced here. The queue may be NULL. */
    uint64_t last_load_id;
} sc_content_service;

/* Starts no thread and no process until there is work for it. `state_folder` may be NULL. */
sc_content_service *sc_content_service_create(const char *state_folder, sc_input_queue *inputs);
/* Destroy every sc_content first. Accepts NULL. */
void sc_content_service_destroy(sc_content_service *service);
/* Takes in what the workers have finished. With `wait`, it first waits for the loads that are under way, so that a run
 * with no clock gives the same result every time. Call it at the start of every tick. */
void sc_content_service_poll(sc_content_service *service, bool wait);
