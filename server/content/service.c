#include "server/content/service.h"

#include <unistd.h>

#include "server/content/decoder.h"

enum { MAX_THREADS = 4, IDLE_DECODER_US = 30000000 };

sc_content_service *sc_content_service_create(const char *state_folder, sc_input_queue *inputs) {
    long spare_cores = sysconf(_SC_NPROCESSORS_ONLN) - 1; /* One core is left to the tick. */
    sc_content_service *service = SC_NEW(sc_content_service);
    service->images = sc_image_store_create(state_folder);
    service->clips = sc_clip_store_create(service->images);
    /* With a second thread, one slow file does not hold up all the others. */
    service->loader = sc_loader_create((size_t)SC_MIN(SC_MAX(spare_cores, 2), MAX_THREADS));
    service->downloads = sc_downloads_create(service->images, service->clips);
    service->inputs = inputs;
    return service;
}

void sc_content_service_destroy(sc_content_service *service) {
    if (!service) return;
    sc_downloads_destroy(service->downloads);
    sc_loader_destroy(service->loader);
    sc_clip_store_destroy(service->clips);
    sc_image_store_destroy(service->images);
    free(service);
}

void sc_content_service_poll(sc_content_service *service, bool wait) {
    if (wait) sc_loader_wait(service->loader);
    sc_loader_poll(service->loader);
    sc_downloads_poll(service->downloads);
    sc_decode_stop_idle(IDLE_DECODER_US);
}
