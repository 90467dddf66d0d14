#!/bin/sh
# Installs the real agents into .cache, at the versions that the tests were written against.
set -eu
wanted="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0 opencode-ai@1.19.6
@earendil-works/pi-coding-agent@1.12.0 @qwen-code/qwen-code@0.35.1"
folder=.cache/agents
# They are tested on Node 26. An older one gets a newer beside it.
export PATH="$PWD/.cache/node/bin:$PATH"
if [ "$(node -p 'parseInt(process.versions.node)')" -lt 26 ]; then
    npm install --silent --no-package-lock --prefix .cache/node node@26
    ln -sfn node_modules/.bin .cache/node/bin
fi
if [ "$(cat $folder/.ready 2>/dev/null)" != "$wanted" ]; then
    npm install --silent --no-package-lock --prefix $folder $wanted
    echo "$wanted" >$folder/.ready
fi

# Voice notes: the extra, a voice, and a small model.
python=${VENV:-.venv}/bin/python
sh deploy/need.sh espeak-ng
$python -c 'import faster_whisper, safetensors' 2>/dev/null || $python -m pip install -q -c constraints.txt -e '.[voice]' safetensors
[ -e .cache/whisper/tokenizer.json ] || HF_HOME=.cache/hub $python -m tests.real.whisper .cache/whisper

# Fonts for CJK and colour emoji. With no apt, the tests use those that the system has.
if [ ! -d .cache/fonts/usr ] && command -v apt-get >/dev/null; then
    mkdir -p .cache/fonts
    (cd .cache/fonts && apt-get download -qq fonts-wqy-microhei fonts-noto-color-emoji && for it in *.deb; do dpkg -x "$it" .; done)
fi

# The newest tmux, beside the system's. Without micromamba, the cases that need it are skipped.
if [ ! -x .cache/tmux/bin/tmux ] && command -v micromamba >/dev/null; then
    micromamba create -q -y -p "$PWD/.cache/tmux" -c conda-forge tmux=3.6a
fi
