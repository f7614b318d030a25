# The page that lists the Lua API is made from the annotations, and a test fails while it is out of date.

.PHONY: api-page
api-page: ## write docs/lua-api.md from annotations/
	@page=$$(PYTHONIOENCODING=utf-8 $(PYTHON) -B scripts/make-api-page) && printf '%s\n' "$$page" > docs/lua-api.md
