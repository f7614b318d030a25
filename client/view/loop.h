#pragma once

#include "client/view/settings.h"

/* Shows the scene in a window until it is closed or a signal asks for the end. */
bool sc_view_loop_run(const sc_view_settings *settings, sc_error *err);
