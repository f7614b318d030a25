# The server reads strangers' files in helper programs: pictures in scenecast-decode, video and sound in scenecast-probe.

HELPERS := $(BUILD)/bin/scenecast-decode $(BUILD)/bin/scenecast-probe
$(BUILD)/bin/scenecast-server: | $(HELPERS)

$(BUILD)/bin/scenecast-decode: $(BUILD)/obj/server/decode/main.o $(SERVER) $(COMMON)
	$(call link,$(DECODE_LIBRARIES))
$(BUILD)/bin/scenecast-probe: $(BUILD)/obj/server/probe/main.o $(SERVER) $(COMMON)
	$(call link,$(PROBE_LIBRARIES))

# A test program finds the helpers in ../lib/scenecast, as an installed server does.
$(SERVER): | $(BUILD)/tests/lib/scenecast
$(BUILD)/tests/lib/scenecast:
	$(Q)mkdir -p $(@D) $(BUILD)/bin && ln -sfn ../../bin $@
