PYTHON ?= python3

.PHONY: run test install
run test install:
	@$(PYTHON) bootstrap.py $@ $(ARGS)
