# Each tests/bench/bench_*.c and bench_*.py prints rows, which tests/bench/run.py makes into one table.

BENCH_SOURCES := $(wildcard tests/bench/bench_*.c)
BENCH_PROGRAMS := $(BENCH_SOURCES:%.c=$(BUILD)/%)
$(BENCH_SUPPORT): $(filter-out $(BENCH_SOURCES:%.c=$(BUILD)/obj/%.o),$(call objects,tests/bench))

$(BENCH_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(BENCH_SUPPORT) $(EVERYTHING)
	$(call link,$(ALL_LIBRARIES))

.PHONY: bench bench-programs
bench-programs: all $(BENCH_PROGRAMS) $(TOOLS) ## build the benchmarks and run none

bench: ## measure against the references, and write build/bench.json; BENCH='actions codec' picks some
	@scripts/setup build web test
	@$(MAKE) web-setup
	@$(MAKE) bench-programs
	@SCENECAST_BUILD=$(BUILD) PYTHONPATH=tests $(PYTHON) -B tests/bench/run.py $(BENCH)
