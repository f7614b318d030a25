# What holds later releases to the promises in docs/compatibility.md, beyond the tests that `make test` runs.

PROMISES = SCENECAST_BUILD=$(BUILD) PYTHONPATH=tests:scripts $(PYTHON) -B

.PHONY: pin-promises check-old-viewers
pin-promises: all ## record the names, messages and state folder of the coming release; PINS=names picks some
	@$(PROMISES) tests/promises/record.py $(PINS)

check-old-viewers: server ## play every example with the viewer and bot of 1.0; OLD_BIN=DIR names a build of them
	@$(PROMISES) tests/promises/check_old_viewers.py $(if $(OLD_BIN),--programs $(OLD_BIN)) $(SCENES)
