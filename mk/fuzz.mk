# Each tests/fuzz/fuzz_NAME.c is a libFuzzer target, with its seeds in tests/fuzz/corpus/NAME.

FUZZ_SECONDS ?= 5
FUZZERS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
VARIANT_FLAGS_fuzz := $(SANITIZE) -O1 -fsanitize=fuzzer-no-link

.PHONY: fuzz
fuzz: ## fuzz each parser for FUZZ_SECONDS (5); FUZZERS=NAME picks one
	@scripts/setup build test lint
	@$(MAKE) VARIANT=fuzz CC=clang $(FUZZERS:%=fuzz-%)

.PRECIOUS: $(BUILD)/tests/fuzz/fuzz_% $(BUILD)/obj/%.o
$(BUILD)/tests/fuzz/fuzz_%: LDFLAGS += -fsanitize=fuzzer
$(BUILD)/tests/fuzz/fuzz_%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(SERVER) $(CORE) $(COMMON)
	$(call link,$(SERVER_LIBRARIES) $(DECODE_LIBRARIES) $(BOT_LIBRARIES))

# Each of its inputs runs a whole server, so the default schedule spends a third of the time weighing their features.
fuzz-conversation: FUZZ_FLAGS := -entropic=0

# What it finds goes beside the program: new inputs in NAME.corpus, a failing one as NAME-crash-*.
fuzz-%: $(BUILD)/tests/fuzz/fuzz_%
	@mkdir -p $<.corpus
	@$< -max_total_time=$(FUZZ_SECONDS) -timeout=20 -close_fd_mask=3 -artifact_prefix=$<- $<.corpus \
	    $(FUZZ_FLAGS) $(wildcard tests/fuzz/corpus/$*) >$<.log 2>&1 || { tail -n 60 $<.log; exit 1; }
	@echo "  fuzz $*: $$(grep '^Done' $<.log)"
