/* Implements sc_content_source for QR codes, whose one setting is their text. */
#pragma once

#include "server/content/content.h"
#include "server/content/setting.h"

bool sc_qr_build(sc_content *content, const sc_resource *old, sc_given given, sc_resource **out, sc_error *err);
sc_value sc_qr_get(const sc_resource *resource, sc_content_key key);
