PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
JARS := .services/kafka/.fetched

.PHONY: install demo test lint stack services schemas

install: $(INSTALLED)

demo: install
	$(BIN)/jianbao run examples/newscast.jsonl

test: install services
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

stack: install services
	@exec $(BIN)/python -m devtools.stack

schemas: install
	$(BIN)/python -m devtools.schemas

# Redis, Prometheus and Kafka's jars.
services:
	@devtools/install-programs
	@$(MAKE) --no-print-directory --silent $(JARS)

$(INSTALLED): pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@

$(JARS): devtools/pom.xml
	echo "Fetching Kafka's jars"
	rm -rf $(@D)
	mvn --quiet --batch-mode --file $< dependency:copy-dependencies "-DoutputDirectory=$(CURDIR)/$(@D)"
	touch $@
