#include "protocol/props.h"

#define KIND_NAME(ID, name, ...) #name,
const char *const sc_kind_names[SC_KIND_COUNT] = {SC_KINDS(KIND_NAME)};

#define FEATURE_NAME(ID, name) #name,
const char *const sc_feature_names[SC_FEATURE_COUNT] = {SC_FEATURES(FEATURE_NAME)};
