# The browser viewer and the console: bundled by esbuild into build/web, which all variants share, and linked into the
# server and the relay as one table. Without Node or the npm packages, the table holds a page that says so.

NODE ?= node
NPM ?= npm
WEB := build/web
WEB_BIN := client/web/node_modules/.bin
WEB_INSTALLED := client/web/node_modules/.installed-lock
WEB_SOURCES := shared/version.h $(shell find client/web -name node_modules -prune -o -type f -print)

WEB_HAS_NODE := $(shell $(NODE) -e 'process.exit(parseInt(process.versions.node) < 18 ? 1 : 0)' 2>/dev/null && echo yes)
WEB_HAS_PACKAGES := $(shell cmp -s client/web/package-lock.json $(WEB_INSTALLED) && echo yes)
WEB_STATE := $(if $(WEB_HAS_NODE),$(if $(WEB_HAS_PACKAGES),built,no-packages),no-node)
WEB_REASON_no-node := Node.js 18 or later was missing. Install it with npm (on Debian, `apt install nodejs npm`), \
    run `make web-setup` and `make`
WEB_REASON_no-packages := The npm packages were missing or out of date. Run `make web-setup` and `make`

$(SERVER) $(RELAY): $(BUILD)/obj/web-table.o

$(BUILD)/obj/web-table.o: $(WEB)/$(WEB_STATE).c $(WEB)/state server/web/table.h
	@mkdir -p $(@D)
	$(Q)$(filter-out -MMD -MP,$(COMPILE)) -c $< -o $@

# Going back to an earlier state links the programs again too.
$(eval $(call remember,$(WEB)/state,$(WEB_STATE)))

# These goals are refused while the makefile is read, which is before anything is built again or installed.
define NO_PAGES_REFUSAL
the server and the relay would have no web pages, so no phone, browser or console could use them.
Nothing was installed. Do one of these:
  * Build the pages. $(WEB_REASON_$(WEB_STATE)), and try again.$(if $(WEB_HAS_NODE),,
    If Node.js is installed but is not on this PATH, as under sudo, add NODE=/path/to/node.)
  * Go on without the pages: add ALLOW_NO_PAGES=1 to the command
endef
ifneq ($(filter install install-server install-relay require-pages,$(MAKECMDGOALS)),)
$(if $(filter built,$(WEB_STATE))$(filter 1,$(ALLOW_NO_PAGES)),,$(error $(NO_PAGES_REFUSAL)))
endif

# The protocol's tables and timing constants are printed as TypeScript by a program that runs on the build machine.
CC_FOR_BUILD ?= cc
WEB_GENERATED := client/web/protocol/props.ts client/web/protocol/timing.ts

$(WEB)/protocol-typescript: scripts/protocol-typescript.c $(wildcard protocol/*.h protocol/resources/*.h) shared/limits.h
	@mkdir -p $(@D)
	$(Q)$(CC_FOR_BUILD) -std=c11 -D_GNU_SOURCE -I. $(WARNINGS) $< -o $@ -lm

$(WEB_GENERATED): client/web/protocol/%.ts: $(WEB)/protocol-typescript
	$(Q)$< $* > $@

$(WEB)/built.c: $(WEB_SOURCES) $(WEB_GENERATED)
	@echo "  web  $(WEB)/pages"
	$(Q)$(NODE) client/web/build.mjs $(WEB)

$(WEB)/no-%.c: server/web/unbuilt.c.in mk/web.mk
	@mkdir -p $(@D)
	@echo '  note the server will have no web pages. $(WEB_REASON_no-$*).'
	$(Q)echo '$(WEB_REASON_no-$*)' | sed 's/`\([^`]*\)`/<code>\1<\\\/code>/g; s/.*/s\/@REASON@\/&\//' | sed -f - $< > $@

.PHONY: web-setup web-lint require-pages
require-pages:
	@:

web-setup: ## install the npm packages of the browser viewer and the console, if they are not there
ifeq ($(WEB_HAS_PACKAGES),)
	@command -v $(NPM) >/dev/null || { echo 'npm is missing; on Debian: apt install nodejs npm' >&2; exit 1; }
	cd client/web && $(NPM) ci --no-audit --no-fund
	@cp client/web/package-lock.json $(WEB_INSTALLED)
else
	@:
endif

web-lint: web-setup $(WEB_GENERATED) ## check the types and style of all TypeScript and JavaScript
	$(WEB_BIN)/tsc --project client/web
	$(WEB_BIN)/biome check --error-on-warnings .
