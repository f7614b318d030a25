/* A QR node's one setting, as in sc_content_source. */
#pragma once

#include "server/content/setting.h"

bool sc_qr_build(const sc_resource *old, sc_given given, sc_resource **content, sc_error *err);
sc_value sc_qr_get(const sc_resource *content);
