# What `scenecast-server --init` writes, as NAME=FILE, linked into the server.

STARTER := main.lua=examples/starter/main.lua .luarc.json=packaging/luarc.json \
    $(foreach file,$(sort $(wildcard annotations/*.lua)),.$(file)=$(file))

$(SERVER): $(BUILD)/obj/starter-files.o

$(BUILD)/obj/starter-files.o: $(foreach pair,$(STARTER),$(lastword $(subst =, ,$(pair)))) scripts/embed-starter server/app/starter.h
	@mkdir -p $(@D)
	$(Q)scripts/embed-starter $(STARTER) >$(@:.o=.c)
	$(Q)$(filter-out -MMD -MP,$(COMPILE)) -c $(@:.o=.c) -o $@
