# The libraries that each program links, by their pkg-config names.

KNOWN_LIBRARIES := $(shell $(PKG_CONFIG) --list-all 2>/dev/null | cut -d' ' -f1)
# The first of several names for one library that this machine knows.
either = $(firstword $(foreach name,$(1),$(filter $(name),$(KNOWN_LIBRARIES))) $(1))

# These libraries have no pkg-config file, and are linked by name.
PLAIN_LIBRARIES := http_parser wslay csv

LUA := $(call either,lua5.4 lua-5.4 lua54)
COMMON_LIBRARIES := $(call either,msgpack-c msgpack) libwebsockets libssl libcrypto jansson liburiparser
RELAY_LIBRARIES := $(filter-out libwebsockets,$(COMMON_LIBRARIES)) libuv http_parser wslay zlib libnats
SERVER_LIBRARIES := $(COMMON_LIBRARIES) $(RELAY_LIBRARIES) $(LUA) pangocairo pangoft2 harfbuzz fontconfig sqlite3 liblo \
                    freetype2 libqrencode libplist-2.0 glib-2.0 zlib libcurl csv
DECODE_LIBRARIES := $(COMMON_LIBRARIES) vips librsvg-2.0 libxml-2.0 zlib
VIEW_LIBRARIES := $(COMMON_LIBRARIES) sdl2 vips cairo freetype2
BOT_LIBRARIES := $(COMMON_LIBRARIES) $(LUA) libuv
ALL_LIBRARIES := $(sort $(SERVER_LIBRARIES) $(DECODE_LIBRARIES) $(VIEW_LIBRARIES) $(BOT_LIBRARIES) cmocka)

# Only those that are installed, so that one program builds without the libraries of the others.
LIBRARY_CFLAGS := $(patsubst -I%,-isystem %,\
    $(shell $(PKG_CONFIG) --cflags $(filter $(KNOWN_LIBRARIES),$(ALL_LIBRARIES)) 2>/dev/null))

missing = $(filter-out $(KNOWN_LIBRARIES) $(PLAIN_LIBRARIES),$(1))
libs = $(if $(call missing,$(1)),$(error missing libraries: $(call missing,$(1)); `make setup` installs them),\
    $(shell $(PKG_CONFIG) --libs $(filter-out $(PLAIN_LIBRARIES),$(1))) $(addprefix -l,$(filter $(PLAIN_LIBRARIES),$(1))))
