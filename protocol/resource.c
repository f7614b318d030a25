#include "protocol/resource.h"

#include <assert.h>

#include "protocol/resources/class.h"

#define CLASS(ID, name) [SC_RESOURCE_##ID] = &sc_##name##_class,
const sc_resource_class *const sc_resource_classes[SC_RESOURCE_TYPE_END] = {SC_RESOURCE_TYPES(CLASS)};

sc_resource *sc_resource_create(sc_resource_type type) {
    assert(type > SC_RESOURCE_NONE && type < SC_RESOURCE_TYPE_END);
    sc_resource *resource = SC_NEW(sc_resource);
    resource->references = 1;
    resource->type = type;
    return resource;
}

sc_resource *sc_resource_retain(sc_resource *resource) {
    if (resource) resource->references++;
    return resource;
}

void sc_resource_release(sc_resource *resource) {
    if (!resource) return;
    assert(resource->references);
    if (--resource->references) return;
    if (resource->release_attachment) resource->release_attachment(resource);
    sc_resource *part;
    for (uint32_t i = 0; (part = sc_resource_part(resource, i)); i++) sc_resource_release(part);
    sc_class_of(resource)->free(resource);
    free(resource);
}
