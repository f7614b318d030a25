# The relay is linked from its own folders alone, so the link fails if it ever comes to need the engine or Lua.

RELAY := $(BUILD)/lib/relay.a
$(RELAY): $(call objects,$(addprefix server/,relay process broker fanout input web net)) $(BUILD)/obj/web-table.o

.PHONY: relay demo-relays
relay: $(BUILD)/bin/scenecast-relay ## build the relay alone

$(BUILD)/bin/scenecast-relay: $(BUILD)/obj/server/relay/main.o $(RELAY) $(COMMON)
	$(call link,$(RELAY_LIBRARIES))

demo-relays: setup ## install, build, and start a broker, a server and two relays; SCENE picks the scene
	@scripts/setup broker
	@$(MAKE) all
	@SCENECAST_BUILD=$(BUILD) scripts/demo-relays $(or $(SCENE),examples/demo) $(PORT)

# The benchmarks play a stadium with this program.
bench-programs: $(BUILD)/tests/tools/crowd_relay
$(BUILD)/tests/tools/crowd_relay: $(BUILD)/obj/tests/tools/crowd_relay.o $(RELAY) $(COMMON)
	$(call link,$(RELAY_LIBRARIES))
