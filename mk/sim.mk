SEEDS ?= 100000
FIRST_SEED ?= 1

# The server's log, which the trouble fills, goes to a file. A failure is at its end.
.PHONY: simulate
simulate: $(BUILD)/tests/sim/test_simulation ## simulate SEEDS (100000) troubled runs, from FIRST_SEED on
	@$< $(SEEDS) $(FIRST_SEED) 2>$<.log || { tail -n 40 $<.log; exit 1; }
