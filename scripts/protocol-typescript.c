/* Prints a TypeScript module that holds the protocol's tables, so that the browser cannot drift from the C code.
 *
 *     protocol-typescript props|timing
 *
 * The build runs it (mk/web.mk). It reads only headers, so it links with nothing. */
#include <ctype.h>
#include <stdio.h>

#include "protocol/frame.h"
#include "protocol/messages.h"
#include "protocol/timing.h"
#include "shared/limits.h"

/* Prints a member of an enum, with a name such as SCALE_X turned into ScaleX. */
static void print_member(const char *name, long value) {
    printf("  ");
    for (const char *at = name; *at; at++)
        if (*at != '_') putchar(at == name || at[-1] == '_' ? *at : tolower((unsigned char)*at));
    printf(" = %ld,\n", value);
}

#define PRINT_ENUM(name, TABLE, ROW)                                                                                   \
    printf("\nexport enum " name " {\n");                                                                              \
    TABLE(ROW)                                                                                                         \
    printf("}\n")
#define PRINT_CONSTANT(NAME) printf("export const " #NAME " = %ld;\n", (long)SC_##NAME)

#define KIND(ID, ...) print_member(#ID, SC_KIND_##ID);
#define RESOURCE(ID, ...) print_member(#ID, SC_RESOURCE_##ID);
#define ROLE(ID, ...) print_member(#ID, SC_ROLE_##ID);
#define ROLE_TYPE(ID, name, type) printf(" %d,", SC_RESOURCE_##type);
#define FEATURE(ID, name) printf(" \"%s\",", #name);
#define SECTION(ID) print_member(#ID, SC_SECTION_##ID);
#define OPERATION(ID) print_member(#ID, SC_OP_##ID);
#define MESSAGE(ID, ...) print_member(#ID, SC_MSG_##ID);
#define MESSAGES(X) SC_CLIENT_MESSAGES(X) SC_SERVER_MESSAGES(X)
#define PLAIN(ID, ...) print_member(#ID, SC_##ID);

static void print_channels(void) {
    PRINT_ENUM("Channel", SC_CHANNELS, PLAIN);
    printf("\n/** Each channel's initial value, its wire units in 1, and whether it wraps as an angle does. */\n"
           "export const CHANNELS: readonly { initial: number; units: number; wraps: boolean }[] = [\n");
    for (const sc_channel_info *info = sc_channels; info < sc_channels + SC_CHANNEL_COUNT; info++)
        printf("  { initial: %.17g, units: %.17g, wraps: %s },\n", info->initial, info->units,
               info->measure == SC_MEASURE_ANGLE ? "true" : "false");
    printf("];\n");
}

static void print_kinds(void) {
    PRINT_ENUM("Kind", SC_KINDS, KIND);
    printf("\n/** Each kind's type of content, which is 0 if it shows no resource, and its stand-in. */\n"
           "export const KINDS: readonly { content: ResourceType | 0; standIn: Kind }[] = [\n");
    for (const sc_kind_info *info = sc_kinds; info < sc_kinds + SC_KIND_COUNT; info++)
        printf("  { content: %d, standIn: %d },\n", info->content, info->stand_in);
    printf("];\n");
}

static void print_props(void) {
    PRINT_ENUM("Type", MESSAGES, MESSAGE);
    PRINT_ENUM("ResourceType", SC_RESOURCE_TYPES, RESOURCE);
    PRINT_ENUM("Section", SC_NODE_SECTIONS, SECTION);
    PRINT_ENUM("Operation", SC_OPERATIONS, OPERATION);
    PRINT_ENUM("Flag", SC_FLAGS, PLAIN);
    print_kinds();
    print_channels();
    PRINT_ENUM("Role", SC_ROLES, ROLE);
    printf("\n/** Each role's type of resource. That of the content depends on the kind. */\n"
           "export const ROLE_TYPES: readonly (ResourceType | 0)[] = [");
    SC_ROLES(ROLE_TYPE)
    printf("];\nexport const FEATURES: readonly string[] = [");
    SC_FEATURES(FEATURE)
    printf("];\n");
    printf("\n");
    PRINT_CONSTANT(INITIAL_FLAGS);
    PRINT_CONSTANT(ALL_FLAGS);
    PRINT_CONSTANT(SECTION_NODES_END);
    PRINT_CONSTANT(SECTION_MOTION);
    PRINT_CONSTANT(MOTION_STRIDE);
    PRINT_CONSTANT(TOKEN_OFFSET);
    PRINT_CONSTANT(MAX_TOKEN_BITS);
    PRINT_CONSTANT(MAX_SHIFT);
    PRINT_CONSTANT(HASHED_CHANNELS);
    PRINT_CONSTANT(HASHED_FLAGS);
    PRINT_CONSTANT(GLYPH_EM);
    PRINT_CONSTANT(TEXT_UNITS);
    PRINT_CONSTANT(QR_MARGIN);
    PRINT_CONSTANT(MAX_PLAYING_VIDEOS);
    PRINT_CONSTANT(MAX_PLAYING_SOUNDS);
    PRINT_CONSTANT(MAX_QR_SIDE);
    PRINT_CONSTANT(MAX_RESOURCES);
    PRINT_CONSTANT(SECTION_APPENDED);
    PRINT_CONSTANT(KEY_FLAGS);
    PRINT_CONSTANT(KEY_KIND);
    PRINT_CONSTANT(KEY_POINTS);
    PRINT_CONSTANT(MAX_PATH_POINTS);
    PRINT_CONSTANT(MAX_PATH_COORDINATE);
    PRINT_CONSTANT(MAX_PATH_SHIFT);
    PRINT_CONSTANT(MAX_GRADIENT_STOPS);
    PRINT_CONSTANT(MAX_DASHES);
    PRINT_CONSTANT(MAX_SHADOW_BLUR);
    PRINT_CONSTANT(MAX_STYLE_LENGTH);
    PRINT_CONSTANT(MAX_NODES);
    PRINT_CONSTANT(MAX_DEPTH);
    PRINT_CONSTANT(MAX_FINGERS);
    PRINT_CONSTANT(LISTEN_KEYS);
    PRINT_CONSTANT(LISTEN_TEXT);
    PRINT_CONSTANT(LISTEN_WHEEL);
    PRINT_CONSTANT(LISTEN_GAMEPADS);
    PRINT_CONSTANT(MAX_KEY_NAME_BYTES);
    PRINT_CONSTANT(MAX_TYPED_BYTES);
    PRINT_CONSTANT(MAX_BYTES_PER_CHARACTER);
    PRINT_CONSTANT(MAX_GAMEPADS);
    PRINT_CONSTANT(GAMEPAD_AXIS_SCALE);
    PRINT_CONSTANT(GAMEPAD_DEAD_ZONE);
}

/* A browser counts time in milliseconds, so a constant that ends in _US is converted and renamed. */
static void print_timing_constant(const char *name, long value) {
    int stem = (int)strlen(name) - 3;
    if (stem > 0 && !strcmp(name + stem, "_US"))
        printf("export const %.*s_MS = %.15g;\n", stem, name, (double)value / 1000);
    else
        printf("export const %s = %ld;\n", name, value);
}

#define TIMING(NAME, value) print_timing_constant(#NAME, value);

int main(int argc, char **argv) {
    const char *module = argc == 2 ? argv[1] : "";
    printf("// This file is generated from the C tables by scripts/protocol-typescript.c. Do not edit it.\n");
    if (!strcmp(module, "props")) {
        print_props();
    } else if (!strcmp(module, "timing")) {
        SC_TIMING(TIMING)
    } else {
        fprintf(stderr, "usage: %s props|timing\n", argv[0]);
        return 2;
    }
    return fflush(stdout) ? 1 : 0;
}
