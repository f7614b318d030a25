#include "protocol/props.h"

#define KIND_NAME(ID, name, ...) #name,
const char *const sc_kind_names[SC_KIND_COUNT] = {SC_KINDS(KIND_NAME)};
