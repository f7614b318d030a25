# Each tests/unit/test_*.c and tests/sim/test_*.c is a cmocka program. The other .c files there are their helpers.

C_TESTS := $(wildcard tests/unit/test_*.c tests/sim/test_*.c)
TEST_PROGRAMS := $(C_TESTS:%.c=$(BUILD)/%)
TEST_SUPPORT := $(BUILD)/lib/support.a
BENCH_SUPPORT := $(BUILD)/lib/bench.a
$(TEST_SUPPORT): $(filter-out $(C_TESTS:%.c=$(BUILD)/obj/%.o),$(call objects,tests/unit tests/sim))
EVERYTHING := $(TEST_SUPPORT) $(SERVER) $(VIEW) $(BOT) $(CORE) $(COMMON)

$(TEST_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(EVERYTHING)
	$(call link,$(ALL_LIBRARIES))

# Tests and benchmarks run the programs of tests/tools. The comment at the top of each says what it does.
TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
$(TOOLS): $(BUILD)/%: $(BUILD)/obj/%.o $(BENCH_SUPPORT) $(EVERYTHING)
	$(call link,$(ALL_LIBRARIES))

# Many tests wait for a program or a browser, so three workers for every two cores finish sooner than one for each.
TEST_WORKERS ?= $(shell echo $$(($$(getconf _NPROCESSORS_ONLN) * 3 / 2)))

.PHONY: test check test-programs
test-programs: all $(TEST_PROGRAMS) $(TOOLS)

test: ## install what the tests need, build, and run them all
	@scripts/setup build web test
	@$(MAKE) web-setup
	@$(MAKE) check

check: test-programs ## run the tests and install nothing; TESTS='-k touch' picks some
	@SCENECAST_BUILD=$(BUILD) $(PYTEST) -n $(TEST_WORKERS) --dist loadfile $(TESTS)
