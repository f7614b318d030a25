# These rules link text files into the server. Each list holds NAME=FILE pairs, and becomes the C table of its name.

# `scenecast-server --init` writes these files.
sc_starter_files := main.lua=examples/starter/main.lua .luarc.json=packaging/luarc.json \
    $(foreach file,$(sort $(wildcard annotations/*.lua)),.$(file)=$(file))

# A scene can require these modules.
sc_lua_modules := $(foreach file,$(sort $(shell find server/script/lua -name '*.lua')),\
    $(file:server/script/lua/%=%)=$(file))

embedded_sources = $(foreach pair,$($(1)),$(lastword $(subst =, ,$(pair))))
$(BUILD)/obj/embedded/sc_starter_files.o: $(call embedded_sources,sc_starter_files)
$(BUILD)/obj/embedded/sc_lua_modules.o: $(call embedded_sources,sc_lua_modules)
$(SERVER): $(BUILD)/obj/embedded/sc_starter_files.o $(BUILD)/obj/embedded/sc_lua_modules.o

$(BUILD)/obj/embedded/%.o: scripts/embed-files shared/embedded_file.h
	@mkdir -p $(@D)
	$(Q)scripts/embed-files $* $($*) >$(@:.o=.c)
	$(Q)$(filter-out -MMD -MP,$(COMPILE)) -c $(@:.o=.c) -o $@
