#pragma once

#include "client/view/settings.h"

/* Waits for the scene and its assets, and saves one frame. The frame is drawn in memory, so a screenshot needs no
 * display or driver and has the same pixels on every machine. */
bool sc_screenshot_take(const sc_view_settings *settings, sc_error *err);
