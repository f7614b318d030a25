# Long runs of the real server under scripted clients.

SOAK_SECONDS ?= 1200

.PHONY: soak load-test
soak: all ## churn clients, relays, uploads and video for 20 minutes (SOAK_SECONDS=N); memory must stay flat
	@SCENECAST_BUILD=$(BUILD) PYTHONPATH=tests $(PYTHON) -B tests/soak/soak.py $(SOAK_SECONDS)

load-test: server bot ## run 800 bots against examples/vote; every vote must count exactly once
	@SCENECAST_BUILD=$(BUILD) examples/vote/load-test
