# ThreadSanitizer runs the tests of the parts that have threads. It cannot see the locks inside GLib, SDL and the like,
# so it is told to ignore what happens in libraries that were built without it.

VARIANT_FLAGS_tsan := -fsanitize=thread -O1
THREADED_TESTS := $(addprefix tests/e2e/test_,$(addsuffix .py,\
    store reload osc_tuio http_api pictures media_library fetch relays view_screenshots))
# Under ThreadSanitizer a signal waits for the next library call, so a script's endless loop cannot be stopped.
UNTHREADED_CASES := 100_rounds or runaway or memory

.PHONY: check-threads
check-threads: ## run the tests of the threaded parts under ThreadSanitizer
	@$(MAKE) VARIANT=tsan all
	@SCENECAST_BUILD=build/tsan TSAN_OPTIONS='halt_on_error=1 ignore_noninstrumented_modules=1' \
	    setarch -R $(PYTHON) -B -m pytest -n auto --dist loadfile $(THREADED_TESTS) -k 'not ($(UNTHREADED_CASES))'
