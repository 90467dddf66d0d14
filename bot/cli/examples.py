"""The examples under each command's help."""

EXAMPLES = {
    "": [
        ("gonogo demo", "try it, with no account"),
        ("gonogo setup", "connect your own bot and phone"),
        ("gonogo doctor", "find out what is wrong"),
    ],
    "ask": [
        ("gonogo ask 'Deploy where?' --option staging --option production", "prints the choice"),
        ("gonogo ask 'Release name?' --timeout 600", "prints their own words"),
    ],
    "attach": [("gonogo attach shop", "")],
    "completion": [
        ("gonogo completion bash >> ~/.bashrc", ""),
        ("gonogo completion zsh >> ~/.zshrc", "after compinit"),
        ("gonogo completion fish > ~/.config/fish/completions/gonogo.fish", ""),
    ],
    "demo": [("gonogo demo", "a phone in your browser"), ("gonogo demo --tour", "plays by itself")],
    "doctor": [("gonogo doctor", ""), ("gonogo doctor --json", "")],
    "gate": [
        ("gonogo gate 'Ship it?' -- ./deploy.sh", "the card shows the command, then its result"),
        ("gonogo gate 'Push to main?' --timeout 300", "the exit status is the answer"),
    ],
    "hooks": [("gonogo hooks install", ""), ("gonogo hooks status", "")],
    "host": [
        ("gonogo host add lab me@lab.example.org", "or any Host of your ssh configuration"),
        ("gonogo host list", ""),
    ],
    "join": [("gonogo join me@server.example.org --name laptop", ""), ("gonogo join --leave", "")],
    "log": [("gonogo log -n 10", ""), ("gonogo log --json", "")],
    "notify": [("gonogo notify 'The backup is done'", ""), ("gonogo notify Failed --file test.log", "")],
    "pair": [("gonogo pair", "then scan the code with the phone's camera")],
    "project": [
        ("gonogo project add ~/code/shop", ""),
        ("gonogo project add . --continue-runs", "dw: an approval may move its run on"),
        ("gonogo project remove shop", ""),
    ],
    "render": [("tmux capture-pane -ep | gonogo render -o pane.png", "")],
    "run": [("gonogo run", ""), ("HTTPS_PROXY=socks5://127.0.0.1:1080 gonogo run", "through a proxy")],
    "service": [
        ("gonogo service install", "also restarts it, as after an upgrade"),
        ("gonogo service install --linger", "Linux: keep it running after you log out"),
    ],
    "setup": [
        ("gonogo setup", ""),
        ("gonogo setup --token-file token.txt --yes --no-service", "asks nothing"),
        ("GONOGO_API_URL=http://127.0.0.1:8081 gonogo setup", "your own Bot API server"),
    ],
    "status": [("gonogo status", ""), ("gonogo status --json", "")],
    "unpair": [("gonogo unpair && gonogo pair", "move to another account")],
    "voice": [("gonogo voice", "")],
}


def epilog(name: str) -> str | None:
    if name not in EXAMPLES:
        return None
    width = max(len(line) for line, _ in EXAMPLES[name])
    rows = [f"  {line:{width}}  # {why}" if why else f"  {line}" for line, why in EXAMPLES[name]]
    return "\n".join(["\b", "Examples:", *rows])  # \b keeps click from rewrapping them
