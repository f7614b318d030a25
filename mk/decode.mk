# scenecast-decode is the helper program in which the server reads pictures. imaging/ is what it shares with the viewer.

DECODER := $(BUILD)/bin/scenecast-decode
HELPERS += $(DECODER)

$(SERVER) $(VIEW): $(call objects,imaging)

$(DECODER): $(BUILD)/obj/server/decode/main.o $(SERVER) $(COMMON)
	$(call link,$(DECODE_LIBRARIES))

$(BUILD)/bin/scenecast-server: | $(DECODER)

# A test program finds the helpers in ../lib/scenecast, as an installed server does.
$(SERVER): | $(BUILD)/tests/lib/scenecast
$(BUILD)/tests/lib/scenecast:
	$(Q)mkdir -p $(@D) $(BUILD)/bin && ln -sfn ../../bin $@
