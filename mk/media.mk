# Video and sound. The server examines files in a helper program, scenecast-probe, which needs FFmpeg. The viewer uses
# FFmpeg if it is installed, and otherwise shows posters; `make view FFMPEG=0` builds it without.

FFMPEG_LIBRARIES := libavformat libavcodec libavutil libswscale libswresample
FFMPEG ?= $(if $(call missing,$(FFMPEG_LIBRARIES)),0,1)
MEDIA_LIBRARIES := $(if $(filter 1,$(FFMPEG)),$(FFMPEG_LIBRARIES)) libcurl

SERVER_LIBRARIES += zlib
VIEW_LIBRARIES += $(MEDIA_LIBRARIES)
ALL_LIBRARIES += $(MEDIA_LIBRARIES) zlib
LIBRARY_CFLAGS += -DSC_HAVE_FFMPEG=$(FFMPEG) \
    $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(MEDIA_LIBRARIES) 2>/dev/null))

PROBE := $(BUILD)/bin/scenecast-probe
HELPERS += $(PROBE)

$(PROBE): $(BUILD)/obj/server/probe/main.o $(SERVER) $(COMMON)
	$(call link,$(COMMON_LIBRARIES) $(FFMPEG_LIBRARIES) libjpeg zlib)

$(BUILD)/bin/scenecast-server: | $(PROBE)

# The file's time is that of the last change of FFMPEG, so that the objects which depend on it are built again.
FFMPEG_STATE := $(BUILD)/obj/ffmpeg-state
$(call objects,client/view/media) $(BUILD)/obj/client/view/viewer.o $(BUILD)/obj/shared/container.o: $(FFMPEG_STATE)
$(FFMPEG_STATE): $(if $(filter $(FFMPEG),$(shell cat $(FFMPEG_STATE) 2>/dev/null)),,ffmpeg-state-changed)
	@mkdir -p $(@D) && echo $(FFMPEG) > $@
.PHONY: ffmpeg-state-changed
