# Records streams with the C mirror's hash on every tick, for the tests and benchmarks of other decoders.

RECORD_STREAM := $(BUILD)/tests/tools/record_stream

$(RECORD_STREAM): $(BUILD)/obj/tests/tools/record_stream.o $(BUILD)/lib/bench.a $(BUILD)/lib/support.a $(SERVER) $(COMMON)
	$(call link,$(SERVER_LIBRARIES))

test-programs bench-programs: $(RECORD_STREAM)
