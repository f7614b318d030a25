# Checks that are too long for `make test`, or that need a build of their own.

SEEDS ?= 100000
FIRST_SEED ?= 1

.PHONY: simulate stress-actions check-threads

# The server's log is long, so it goes to a file. A failure is at its end.
simulate: $(BUILD)/tests/sim/test_simulation ## simulate SEEDS (100000) runs with faults, from FIRST_SEED on
	@$< $(SEEDS) $(FIRST_SEED) 2>$<.log || { tail -n 40 $<.log; exit 1; }

stress-actions: ## try actions on 20,000 seeds of random callbacks under the sanitizers, and on 20,000 random cases
	@$(MAKE) VARIANT=asan build/asan/tests/unit/test_action_mutation
	@$(MAKE) server
	SCENECAST_SEEDS=20000 build/asan/tests/unit/test_action_mutation
	SCENECAST_MODEL_CASES=20000 SCENECAST_BUILD=$(BUILD) $(PYTEST) tests/conformance/test_model.py

# ThreadSanitizer runs the tests of the parts that have threads. It cannot see the locks inside GLib, SDL and the like,
# so it is told to ignore what happens in libraries that were built without it.
e2e_cases = $(foreach case,$(2),tests/e2e/test_$(1).py::test_$(case))
# Between them, these tests use every thread of the server, the relay and the bot, and the viewer's downloads.
THREADED_TESTS := tests/e2e/test_store.py tests/e2e/test_osc_tuio.py \
    $(call e2e_cases,reload,sighup_swaps_the_show_under_a_client_that_stays) \
    $(call e2e_cases,fetch,requests_and_responses) \
    $(call e2e_cases,media_library,a_new_upload_replaces_the_picture_on_screen_with_no_reload) \
    $(call e2e_cases,pictures,a_helper_that_dies_is_an_error_and_is_replaced \
        the_sdl_viewer_fetches_what_is_near_at_the_size_drawn) \
    $(call e2e_cases,relays,bots_on_two_cores_play_through_two_relays_and_resume_when_one_is_killed) \
    $(call e2e_cases,http_api,large_bodies_keep_their_place_and_their_errors)

check-threads: ## run the tests of the threaded parts under ThreadSanitizer
	@$(MAKE) VARIANT=tsan all
	@SCENECAST_BUILD=build/tsan TSAN_OPTIONS='halt_on_error=1 ignore_noninstrumented_modules=1' \
	    setarch -R $(PYTEST) -n auto --dist loadfile $(THREADED_TESTS) -k 'not 100_rounds'
