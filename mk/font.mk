# The font of the viewer's own messages is linked into it, so that the viewer needs no fonts where it runs.
# VIEW_FONT=FILE gives the place of DejaVuSans.ttf on a system that keeps it elsewhere.

VIEW_FONT ?= $(firstword $(wildcard $(addsuffix /DejaVuSans.ttf,/usr/share/fonts/* /usr/share/fonts/*/* $(HOME)/Library/Fonts)))

$(VIEW): $(BUILD)/obj/view-font.o

$(BUILD)/obj/view-font.o: $(VIEW_FONT) mk/font.mk
	$(if $(VIEW_FONT),,$(error DejaVuSans.ttf is missing; `make setup` installs it, or set VIEW_FONT))
	@mkdir -p $(@D)
	$(Q){ echo '#include <stddef.h>'; echo 'const unsigned char sc_builtin_font_file[] ='; \
	    od -An -v -tx1 "$(VIEW_FONT)" | sed 's/ *$$//; s/  */\\x/g; s/.*/"&"/'; \
	    echo '; const size_t sc_builtin_font_file_size = sizeof sc_builtin_font_file - 1;'; } | $(CC) -x c -c - -o $@
