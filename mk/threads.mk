# ThreadSanitizer runs the tests of the parts that have threads. It cannot see the locks inside GLib, SDL and the like,
# so it is told to ignore what happens in libraries that were built without it.

VARIANT_FLAGS_tsan := -fsanitize=thread -O1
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

.PHONY: check-threads
check-threads: ## run the tests of the threaded parts under ThreadSanitizer
	@$(MAKE) VARIANT=tsan all
	@SCENECAST_BUILD=build/tsan TSAN_OPTIONS='halt_on_error=1 ignore_noninstrumented_modules=1' \
	    setarch -R $(PYTHON) -B -m pytest -n auto --dist loadfile $(THREADED_TESTS) -k 'not 100_rounds'
