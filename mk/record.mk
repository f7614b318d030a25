# Records streams with the C mirror's hash on every tick, for the tests and benchmarks of other decoders.

RECORD_STREAM := $(BUILD)/tests/tools/record_stream

$(RECORD_STREAM): $(BUILD)/obj/tests/tools/record_stream.o $(BUILD)/lib/bench.a $(BUILD)/lib/support.a $(SERVER) $(COMMON)
	$(call link,$(SERVER_LIBRARIES))

test-programs bench-programs: $(RECORD_STREAM)

# Reads a recorded conversation with the C mirror, for tests/promises.
REPLAY_CONVERSATION := $(BUILD)/tests/tools/replay_conversation

$(REPLAY_CONVERSATION): $(BUILD)/obj/tests/tools/replay_conversation.o $(COMMON)
	$(call link,$(BOT_LIBRARIES))

test-programs: $(REPLAY_CONVERSATION)

# Plays the traces of tests/traces with the C session.
PLAY_TRACE := $(BUILD)/tests/tools/play_trace

$(PLAY_TRACE): $(BUILD)/obj/tests/tools/play_trace.o $(CORE) $(COMMON)
	$(call link,$(BOT_LIBRARIES))

test-programs: $(PLAY_TRACE)
