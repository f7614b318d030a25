# The libraries that each program links, by their pkg-config names.

KNOWN_LIBRARIES := $(shell $(PKG_CONFIG) --list-all 2>/dev/null | cut -d' ' -f1)
# These libraries have no pkg-config file, and are linked by name.
PLAIN_LIBRARIES := http_parser wslay csv

# $(call either,NAMES) is the first of several names for one library that this machine knows.
either = $(firstword $(foreach name,$(1),$(filter $(name),$(KNOWN_LIBRARIES))) $(1))
# $(call missing,LIBRARIES) is those that are not installed.
missing = $(filter-out $(KNOWN_LIBRARIES) $(PLAIN_LIBRARIES),$(1))
# $(call libs,LIBRARIES) is the linker's flags for them.
libs = $(if $(call missing,$(1)),$(error missing libraries: $(call missing,$(1)); `make setup` installs them),\
    $(shell $(PKG_CONFIG) --libs $(filter-out $(PLAIN_LIBRARIES),$(1))) $(addprefix -l,$(filter $(PLAIN_LIBRARIES),$(1))))

LUA := $(call either,lua5.4 lua-5.4 lua54)

# The viewer uses FFmpeg if it is installed, and otherwise shows a video's poster. The server's probe always needs it.
FFMPEG_LIBRARIES := libavformat libavcodec libavutil libswscale libswresample
FFMPEG ?= $(if $(call missing,$(FFMPEG_LIBRARIES)),0,1)

COMMON_LIBRARIES := $(call either,msgpack-c msgpack) libssl libcrypto jansson liburiparser
RELAY_LIBRARIES := $(COMMON_LIBRARIES) libuv http_parser wslay zlib libnats
SERVER_LIBRARIES := $(RELAY_LIBRARIES) $(LUA) pangocairo pangoft2 harfbuzz fontconfig freetype2 glib-2.0 sqlite3 liblo \
                    libqrencode libplist-2.0 libcurl csv
DECODE_LIBRARIES := $(COMMON_LIBRARIES) vips librsvg-2.0 libxml-2.0 zlib
PROBE_LIBRARIES := $(COMMON_LIBRARIES) $(FFMPEG_LIBRARIES) libjpeg zlib
VIEW_LIBRARIES := $(COMMON_LIBRARIES) libwebsockets sdl2 vips cairo freetype2 libcurl \
                  $(if $(filter 1,$(FFMPEG)),$(FFMPEG_LIBRARIES))
BOT_LIBRARIES := $(COMMON_LIBRARIES) libwebsockets libuv $(LUA)
ALL_LIBRARIES := $(sort $(SERVER_LIBRARIES) $(DECODE_LIBRARIES) $(PROBE_LIBRARIES) $(VIEW_LIBRARIES) $(BOT_LIBRARIES) cmocka)

# Only installed libraries are asked for their flags, so that one program builds without the libraries of the others.
LIBRARY_CFLAGS := -DSC_HAVE_FFMPEG=$(FFMPEG) $(patsubst -I%,-isystem %,\
    $(shell $(PKG_CONFIG) --cflags $(filter $(KNOWN_LIBRARIES),$(ALL_LIBRARIES)) 2>/dev/null))
