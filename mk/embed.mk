# These rules link files into the server. Each list holds NAME=FILE pairs, and becomes the C table of its name.

# $(call files_in,FOLDER,PATTERN) gives a pair for each matching file below FOLDER, named by its path from there.
files_in = $(foreach file,$(sort $(shell find $(1) -type f -name '$(2)')),$(file:$(1)/%=%)=$(file))

# `scenecast-server --init` writes the files of one starter, and the editor's files.
sc_starter_files := $(call files_in,examples/starters,*)
sc_editor_files := .luarc.json=packaging/luarc.json $(addprefix .annotations/,$(call files_in,annotations,*.lua))

# A scene can require these modules.
sc_lua_modules := $(call files_in,server/script/lua,*.lua)

# A table depends on the folders of its files too, so that it is made again when a file is removed.
embedded_sources = $(foreach pair,$($(1)),$(foreach file,$(lastword $(subst =, ,$(pair))),$(file) $(dir $(file))))
EMBEDDED_TABLES := sc_starter_files sc_editor_files sc_lua_modules
$(foreach table,$(EMBEDDED_TABLES),$(eval $(BUILD)/obj/embedded/$(table).o: $(call embedded_sources,$(table))))
$(SERVER): $(EMBEDDED_TABLES:%=$(BUILD)/obj/embedded/%.o)

$(BUILD)/obj/embedded/%.o: scripts/embed-files shared/embedded_file.h
	@mkdir -p $(@D)
	$(Q)scripts/embed-files $* $($*) >$(@:.o=.c)
	$(Q)$(filter-out -MMD -MP,$(COMPILE)) -c $(@:.o=.c) -o $@
