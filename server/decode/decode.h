/* scenecast-decode reads every picture for the server, in a process of its own. The server so starts without loading
 * libvips, and no file can crash it or leave it with a swollen heap. */
#pragma once

#include "shared/buffer.h"

/* Answers one request of messages.h. */
void sc_decode_answer(sc_bytes request, sc_buffer *reply);
