# Setting up, the demo, and the linters.

PORT ?= 7420

.PHONY: setup demo lint print-flags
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
	@scripts/lint

print-flags:
	@echo $(SOURCE_FLAGS)
