/* A resource is data that a node shows, such as a sprite's pictures or a label's text. It is constant once built
 * (except that a path can gain points), reference-counted and shared between nodes, and a stream carries it once. It
 * owns all the memory that it points to.
 *
 * Each type has a header and an sc_resource_class in protocol/resources, and a row in the table below. */
#pragma once

#include "protocol/resources/frame_list.h"
#include "protocol/resources/glyph.h"
#include "protocol/resources/gradient.h"
#include "protocol/resources/media.h"
#include "protocol/resources/path.h"
#include "protocol/resources/qr.h"
#include "protocol/resources/string.h"
#include "protocol/resources/style.h"
#include "protocol/resources/text.h"

/* Each row has an id and a name. The type's struct is sc_NAME and its class is sc_NAME_class. A row's place, counted
 * from 1, is the code of its section on the wire, so new rows go last. */
#define SC_RESOURCE_TYPES(X)                                                                                           \
    X(GLYPH, glyph)                                                                                                    \
    X(FRAME_LIST, frame_list)                                                                                          \
    X(TEXT, text)                                                                                                      \
    X(QR, qr)                                                                                                          \
    X(PATH, path)                                                                                                      \
    X(STYLE, style)                                                                                                    \
    X(GRADIENT, gradient)                                                                                              \
    X(STRING, string)                                                                                                  \
    X(MEDIA, media)

#define SC_RESOURCE_ENUM(ID, name) SC_RESOURCE_##ID,
typedef enum { SC_RESOURCE_NONE, SC_RESOURCE_TYPES(SC_RESOURCE_ENUM) SC_RESOURCE_TYPE_END } sc_resource_type;

#define SC_RESOURCE_MEMBER(ID, name) sc_##name name;
typedef struct sc_resource sc_resource;
struct sc_resource {
    uint32_t references;
    sc_resource_type type;
    union {
        SC_RESOURCE_TYPES(SC_RESOURCE_MEMBER)
    };
    double width, height; /* The content asks for a box of this size. Only the server knows it. */
    /* The attachment belongs to whoever builds or draws the resource. The server keeps the resource's settings in it,
     * and a viewer its atlas entry. */
    void *attachment;
    void (*release_attachment)(sc_resource *resource);
};

/* Returns a zeroed resource with one reference. */
sc_resource *sc_resource_create(sc_resource_type type);
/* Retaining and releasing both accept NULL. */
sc_resource *sc_resource_retain(sc_resource *resource);
void sc_resource_release(sc_resource *resource);
