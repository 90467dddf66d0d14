PYTHON ?= python3
# To test on another Python and tmux: make test PYTHON=/x/bin/python3 VENV=/tmp/venv TMUX_PROGRAM=/x/bin/tmux
VENV ?= .venv
ifdef TMUX_PROGRAM
export PATH := $(abspath $(dir $(TMUX_PROGRAM))):$(PATH)
endif

BIN = $(VENV)/bin
READY = $(VENV)/.ready
# Only the bridge gets the token.
NO_TOKEN = env -u GONOGO_BOT_TOKEN

.PHONY: run test test-real test-install bench traces soak lint setup agents

run: setup
	@if [ -n "$$GONOGO_BOT_TOKEN" ] || $(BIN)/python -c 'from bot.settings import stored_file; exit(not stored_file().exists())'; then exec $(BIN)/gonogo run; \
	elif [ -t 0 ] && [ -t 1 ]; then exec $(BIN)/gonogo demo; \
	else exec $(BIN)/gonogo demo --tour; fi

test: setup
	$(NO_TOKEN) $(BIN)/pytest -q -n 3 --ignore tests/real --ignore tests/install

# These download packages, so they cannot run with the real agents, which get no network.
test-install: setup
	$(NO_TOKEN) $(BIN)/pip install -q pipx uv
	$(NO_TOKEN) $(BIN)/pytest -q -n 2 tests/install

test-real: agents
	@$(NO_TOKEN) sh deploy/need.sh systemd-analyze zsh fish bwrap socat
	$(NO_TOKEN) sh tests/real/offline.sh $(BIN)/pytest -q -n 2 --dist loadgroup tests/real

# CCGRAM and AIPAGER name environments with those peers, to run beside gonogo. BENCH chooses among them.
BENCH ?= busy slow core protocols commands agents projects reviews cards board hosts limits $(if $(CCGRAM),pictures)
bench: agents
	for name in $(BENCH); do $(NO_TOKEN) sh tests/real/offline.sh $(BIN)/python -m tests.bench.$$name || exit; done

traces: agents
	$(NO_TOKEN) sh tests/real/offline.sh $(BIN)/python -m tests.real.traces

MINUTES ?= 30
soak: agents
	$(NO_TOKEN) sh tests/real/offline.sh $(BIN)/python -m tests.soak $(MINUTES)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

setup: $(READY)
	@$(NO_TOKEN) sh deploy/need.sh tmux git

agents: setup
	@$(NO_TOKEN) sh deploy/need.sh ip unshare npm chromium ssh sshd
	$(NO_TOKEN) sh tests/real/install.sh

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "gonogo needs Python 3.14 or newer. Name one: make PYTHON=python3.14")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || $(NO_TOKEN) sh deploy/need.sh python3-venv
	$(NO_TOKEN) $(PYTHON) -m venv $(VENV)
	$(NO_TOKEN) $(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	@touch $@
