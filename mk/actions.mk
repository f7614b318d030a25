.PHONY: stress-actions
stress-actions: ## try actions on 20,000 seeds of random callbacks under the sanitizers, and on 20,000 random cases
	@$(MAKE) VARIANT=asan build/asan/tests/unit/test_action_mutation
	@$(MAKE) server
	SCENECAST_SEEDS=20000 build/asan/tests/unit/test_action_mutation
	SCENECAST_MODEL_CASES=20000 SCENECAST_BUILD=$(BUILD) $(PYTHON) -B -m pytest tests/conformance/test_model.py
