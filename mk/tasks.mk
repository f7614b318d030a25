# Setting up, the demo, and the linters.

PORT ?= 7420

.PHONY: setup demo lint check-layers print-flags
setup: ## install the packages that building needs
	@scripts/setup build web
	@$(MAKE) web-setup

demo: setup ## install, build, and show a scene in two viewers; SCENE=examples/table picks another
	@$(MAKE) all
	@SCENECAST_BUILD=$(BUILD) scripts/demo $(or $(SCENE),examples/demo) --port $(PORT)

lint: ## install and run every linter, and the type checkers
	@scripts/setup build web test lint
	@$(MAKE) web-setup
	@$(MAKE) web-lint
	@$(MAKE) check-layers
	@scripts/lint

check-layers: ## check that includes and calls go only downwards, and that no type is defined twice
	@$(MAKE) -s $(patsubst %.c,$(BUILD)/obj/%.o,$(shell find shared protocol imaging server client -name node_modules -prune -o -name '*.c' -print))
	@scripts/check-layers $(BUILD)

print-flags:
	@echo $(SOURCE_FLAGS)
