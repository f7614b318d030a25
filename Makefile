# `make` builds the four programs and the server's two helpers into build/bin, and installs nothing. `make help` lists the other targets.
#
#   VARIANT=asan   build with AddressSanitizer and UBSan, into build/asan
#   VARIANT=tsan   build with ThreadSanitizer, into build/tsan
#   WERROR=1       make warnings errors (CI does)
#   FFMPEG=0       build a viewer that plays no video or sound, though FFmpeg is installed
#   V=1            print each command
#
# A module is every .c file in its folder, so a new file needs no line here.

-include local.mk

ifeq ($(filter -j%,$(MAKEFLAGS))$(filter-out 0,$(MAKELEVEL)),)
MAKEFLAGS += -j$(shell getconf _NPROCESSORS_ONLN)
endif
MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all

PKG_CONFIG ?= pkg-config
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
CFLAGS ?= -O2 -g
BUILD ?= build$(VARIANT:%=/%)
PYTEST = $(PYTHON) -B -m pytest
Q := $(if $(V),,@)

SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
VARIANT_FLAGS_asan := $(SANITIZE) -O1
VARIANT_FLAGS_tsan := -fsanitize=thread -O1

include mk/libraries.mk

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla $(if $(WERROR),-Werror)
SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -I. -pthread $(WARNINGS) $(LIBRARY_CFLAGS) $(CPPFLAGS)
COMPILE = $(CC) $(SOURCE_FLAGS) -fno-math-errno $(CFLAGS) $(VARIANT_FLAGS_$(VARIANT)) -MMD -MP
LINK = $(CC) $(CFLAGS) $(VARIANT_FLAGS_$(VARIANT)) $(LDFLAGS) -pthread -Wl,--as-needed

# $(call objects,FOLDERS) is the objects of those folders and their subfolders, less any main.c.
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(shell find $(1) -name "*.c" ! -name main.c 2>/dev/null)))

# $(call remember,FILE,VALUE) makes the rule for a file that holds the value, and whose time is that of its last change.
define remember
$(1): $(if $(filter $(2),$(shell cat $(1) 2>/dev/null)),,FORCE)
	@mkdir -p $$(@D) && echo $(2) > $$@
endef

COMMON := $(BUILD)/lib/common.a
SERVER := $(BUILD)/lib/server.a
RELAY := $(BUILD)/lib/relay.a
CORE := $(BUILD)/lib/core.a
VIEW := $(BUILD)/lib/view.a
BOT := $(BUILD)/lib/bot.a
$(COMMON): $(call objects,shared protocol)
$(SERVER): $(call objects,server imaging)
# The relay is linked from its own folders alone, so the link fails if it ever comes to need the engine or Lua.
$(RELAY): $(call objects,$(addprefix server/,relay process broker fanout input web net))
$(CORE): $(call objects,client/core)
$(VIEW): $(call objects,client/view imaging)
$(BOT): $(call objects,client/bot)

# The objects that test SC_HAVE_FFMPEG are built again when it changes.
$(eval $(call remember,$(BUILD)/obj/ffmpeg-state,$(FFMPEG)))
$(call objects,client/view/media) $(BUILD)/obj/client/view/viewer.o $(BUILD)/obj/shared/container.o: $(BUILD)/obj/ffmpeg-state

.PHONY: all server relay view bot clean help FORCE
all: server relay view bot ## build the four programs
server: $(BUILD)/bin/scenecast-server ## build the server alone, with its helpers
relay: $(BUILD)/bin/scenecast-relay ## build the relay alone
view: $(BUILD)/bin/scenecast-view ## build the viewer alone
bot: $(BUILD)/bin/scenecast-bot ## build the load tester alone

# $(call link,LIBRARIES) is the recipe of every program.
define link
@mkdir -p $(@D)
@echo "  link $@"
$(Q)$(LINK) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(call libs,$(1)) -lm $(LDLIBS)
endef

$(BUILD)/bin/scenecast-server: $(BUILD)/obj/server/app/main.o $(SERVER) $(COMMON)
	$(call link,$(SERVER_LIBRARIES))
$(BUILD)/bin/scenecast-relay: $(BUILD)/obj/server/relay/main.o $(RELAY) $(COMMON)
	$(call link,$(RELAY_LIBRARIES))
$(BUILD)/bin/scenecast-view: $(BUILD)/obj/client/view/main.o $(VIEW) $(CORE) $(COMMON)
	$(call link,$(VIEW_LIBRARIES))
$(BUILD)/bin/scenecast-bot: $(BUILD)/obj/client/bot/main.o $(BOT) $(CORE) $(COMMON)
	$(call link,$(BOT_LIBRARIES))

$(BUILD)/lib/%.a:
	@mkdir -p $(@D)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "  cc   $<"
	$(Q)$(COMPILE) -c $< -o $@

clean: ## remove build/
	rm -rf build

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.* ## \(.*\)/\1|\2/p' Makefile $(addprefix mk/,tasks.mk install.mk test.mk) mk/*.mk | \
	    awk -F'|' '!listed[$$1]++ { printf "  make %-15s %s\n", $$1, $$2 }'

# Other files use the names that these two define.
include mk/helpers.mk mk/test.mk
include $(filter-out $(MAKEFILE_LIST),$(sort $(wildcard mk/*.mk)))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
