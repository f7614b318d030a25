#pragma once

#include "client/view/settings.h"

/* Waits for the scene and its assets, and saves one frame. It draws in memory, so it needs no display or driver and
 * gives the same pixels on every machine. */
bool sc_screenshot_take(const sc_view_settings *settings, sc_error *err);
