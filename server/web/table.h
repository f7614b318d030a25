/* What mk/web.mk generates: the built files, or else a page that says what is missing. */
#pragma once

#include "server/web/files.h"

extern const sc_web_file sc_web_files[];
extern const size_t sc_web_file_count;
