PYTHON ?= python3
VENV ?= .venv
# npm removes what an install does not name, so both are installed at once.
NPM_PACKAGES = @biomejs/biome@2.6.12 axe-core@4.14.2

.PHONY: run test test-lowest lint recordings

run: $(VENV)/.app
	$(VENV)/bin/ctxlab $(ARGS)

# The tests start the command hundreds of times, and some machines tell Python not to save what it compiles.
test: $(VENV)/.test
	$(VENV)/bin/python -m compileall -q ctxlab
	$(VENV)/bin/python -m pytest --numprocesses logical --maxprocesses 4 --dist loadfile $(ARGS)

test-lowest: $(VENV)/.dev
	$(VENV)/bin/uv venv --quiet --clear --seed --python $(VENV)/bin/python $(VENV)/lowest
	$(VENV)/bin/uv pip install --quiet --python $(VENV)/lowest --resolution lowest-direct -r pyproject.toml --extra test
	$(VENV)/bin/uv pip install --quiet --python $(VENV)/lowest --no-deps -e .
	$(VENV)/lowest/bin/python -m pytest $(ARGS)

lint: $(VENV)/.dev $(VENV)/.npm
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/node_modules/.bin/biome ci --error-on-warnings
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

recordings: $(VENV)/.local
	$(VENV)/bin/python -m ctxlab.course.make_recordings

$(VENV)/bin/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.npm: Makefile | $(VENV)/bin/python
	npm install --silent --no-save --no-package-lock --prefix $(VENV) $(NPM_PACKAGES)
	touch $@

$(VENV)/.app: pyproject.toml | $(VENV)/bin/python
	$(VENV)/bin/python -m pip install --quiet -r requirements.txt
	$(VENV)/bin/python -m pip install --quiet --only-binary ctranslate2,tokenizers -e '.[lab]' \
		|| echo "The Lab's model cannot be installed on this machine, so the Lab will play a recorded visit."
	touch $@

$(VENV)/.test $(VENV)/.dev $(VENV)/.local: $(VENV)/.%: pyproject.toml | $(VENV)/bin/python
	$(VENV)/bin/python -m pip install --quiet -e '.[$*]'
	touch $@
