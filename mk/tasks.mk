# Setting up, the demos, and the linters.

PORT ?= 7420
SCENE ?= examples/demo

.PHONY: setup demo demo-relays lint check-layers print-flags
setup: ## install the packages that building needs
	@scripts/setup build web
	@$(MAKE) web-setup

demo: setup ## install, build, and show a scene in two viewers; SCENE=examples/table picks another
	@$(MAKE) all
	@SCENECAST_BUILD=$(BUILD) scripts/demo "$(SCENE)" --port $(PORT)

demo-relays: setup ## install, build, and start a broker, a server and two relays; SCENE picks the scene
	@scripts/setup broker
	@$(MAKE) all
	@SCENECAST_BUILD=$(BUILD) scripts/demo-relays "$(SCENE)" $(PORT)

lint: ## install and run every linter, and the type checkers
	@scripts/setup build web test lint
	@$(MAKE) web-setup
	@$(MAKE) web-lint
	@$(MAKE) check-layers
	@scripts/lint

check-layers: ## check that includes and calls go only downwards, and that no type is defined twice
	@$(MAKE) -s $(patsubst %.c,$(BUILD)/obj/%.o,$(shell find shared protocol imaging server client -name node_modules -prune -o -name '*.c' -print))
	@scripts/check-layers $(BUILD)

# scripts/lint gives these flags to clang-tidy.
print-flags:
	@echo $(SOURCE_FLAGS)
