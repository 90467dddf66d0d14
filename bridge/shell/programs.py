"""What is known of particular programs: which start another, which run code, and which only read."""

import re
from typing import NamedTuple

SHELL = re.compile(r"(.*/)?(ba|da|z|k|fi|a)?sh")
INTERPRETER = re.compile(r"(.*/)?(node|bun|deno|ruby|perl|php|[Pp]ython[\d.]*)")


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Wrapper(NamedTuple):
    """A program that starts the command which follows its own options."""

    valued: frozenset[str] = frozenset()  # the options whose value is the next word
    operands: int = 0  # the words between its options and the command
    joins: bool = False  # it joins the words, and hands them to a shell
    leaves: bool = False  # the command runs as another user, or on another machine
    shell_options: frozenset[str] = frozenset()  # the options whose value goes to a shell
    folder_options: frozenset[str] = frozenset()


_CONTAINER = Wrapper(
    names("""
        -e --env --env-file -u --user -w --workdir -v --volume --mount -p --publish --name --network --net
        --platform -m --memory --cpus -l --label -h --hostname --add-host --cap-add --restart --index --device
        --gpus -f --file --project-name --project-directory --profile --context -H --pull --shm-size
    """),
    operands=1,
    shell_options=names("--entrypoint --health-cmd"),
)
_PACKAGE = Wrapper(
    names("-p --package --filter -F --from --with --python --env-file --extra --group --project -n --name"),
    shell_options=names("-c --call"),
    folder_options=names("--directory --prefix --dir --cwd -C"),
)
_AS_ANOTHER = Wrapper(
    names("-u --user -g --group -p --prompt -h --host -U -C -T"),
    leaves=True,
    folder_options=names("-D --chdir"),
)
_BY_A_SHELL = Wrapper(names("-s --shell -u -g"), 1, leaves=True, shell_options=names("-c --command"))

# A name of several words is a program with its subcommands.
WRAPPERS = {
    **dict.fromkeys(names("nohup setsid builtin command chronic unbuffer busybox caffeinate"), Wrapper()),
    **dict.fromkeys(("sudo", "doas"), _AS_ANOTHER),
    **dict.fromkeys(("su", "runuser"), _BY_A_SHELL),
    **dict.fromkeys(("npx", "bunx", "uvx", "npm exec", "pnpm", "pnpm exec", "pnpm dlx"), _PACKAGE),
    **dict.fromkeys(("yarn", "yarn exec", "yarn dlx", "bun x", "bundle exec"), _PACKAGE),
    **{f"{tool} run": _PACKAGE for tool in names("uv poetry pipenv pdm hatch pipx rye conda pixi")},
    **{
        f"{tool} {verb}": _CONTAINER
        for tool in ("docker", "podman", "docker compose", "docker-compose", "podman compose")
        for verb in ("exec", "run")
    },
    "env": Wrapper(
        names("-u --unset"), shell_options=names("-S --split-string"), folder_options=names("-C --chdir")
    ),
    "git submodule foreach": Wrapper(joins=True),
    "git bisect run": Wrapper(),
    "nix develop": Wrapper(),
    "nix-shell": Wrapper(names("-p"), shell_options=names("--run --command")),
    "cross-env": Wrapper(),
    "exec": Wrapper(names("-a")),
    "time": Wrapper(names("-f --format -o --output")),
    "nice": Wrapper(names("-n --adjustment")),
    "ionice": Wrapper(names("-c -n")),
    "stdbuf": Wrapper(names("-i -o -e")),
    "timeout": Wrapper(names("-s --signal -k --kill-after"), operands=1),
    "flock": Wrapper(names("-w --timeout -E"), operands=1, shell_options=names("-c --command")),
    "chroot": Wrapper(operands=1, leaves=True),
    "sshpass": Wrapper(names("-p -f -d -P")),
    "xargs": Wrapper(names("-I -n -P -L -d -E -s -a")),
    "parallel": Wrapper(names("-j --jobs -n -I"), joins=True),
    "heroku run": Wrapper(names("-a --app -r --remote"), joins=True, leaves=True),
    "eval": Wrapper(joins=True),
    "trap": Wrapper(joins=True),
    "watch": Wrapper(names("-n --interval"), joins=True),
    "tmux": Wrapper(names("-L -S -f -s -t -n -c -e -x -y"), operands=1, joins=True),
    "ssh": Wrapper(
        names("-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"), 1, joins=True, leaves=True
    ),
}


class Language(NamedTuple):
    """How a program that runs code is given it: by an option, in a file, or on its standard input."""

    code_options: frozenset[str]
    valued: frozenset[str] = frozenset()
    file_options: frozenset[str] = frozenset()
    verbs: frozenset[str] = frozenset()  # subcommands that stand before the script


SHELL_LANGUAGE = Language(names("-c"), names("-o +o -O +O"), names("--rcfile --init-file"))
_JAVASCRIPT = Language(
    names("-e --eval -p --print eval"),
    names("--env-file --conditions"),
    names("-r --require --import --loader"),
    names("run"),
)
LANGUAGES = {
    **dict.fromkeys(names("node deno bun tsx ts-node"), _JAVASCRIPT),
    **dict.fromkeys(names("source ."), Language(frozenset())),
    **dict.fromkeys(names("lua Rscript osascript julia elixir"), Language(names("-e"))),
    **dict.fromkeys(names("awk gawk mawk"), Language(frozenset(), names("-F -v"), names("-f"))),
    "python": Language(names("-c"), names("-W -X")),
    "ruby": Language(names("-e"), names("-I -C -E"), names("-r")),
    "perl": Language(names("-e -E"), names("-I -M -m")),
    "php": Language(names("-r"), names("-d -c"), names("-f")),
    "pwsh": Language(names("-c -Command -e -EncodedCommand"), file_options=names("-File")),
}

DATABASE_CLIENTS = names("""
    psql pgcli mysql mariadb mycli sqlite3 duckdb sqlcmd sqlplus clickhouse-client cockroach cqlsh
    bq turso usql mongo mongosh redis-cli valkey-cli
""")

# Whatever these are given is data to them, even a script or the name of a program.
DATA_ONLY = names("""
    echo printf cat bat tail head less more wc grep egrep rg ag sort uniq cut tr diff cmp ls stat file du df
    cp mv rm ln touch mkdir chmod chown tee tar zip gzip unzip rsync scp jq yq base64 sha256sum md5sum shasum
    which whereis type man test [ git gh curl wget pgrep pkill killall export for in apt apt-get brew pip pip3
""")

# After an unknown program, one of these is taken for the start of a command.
OFTEN_WRAPPED = names("ssh su sudo tmux watch rm git psql terraform kubectl docker")

# The first operand of these says what they do.
WITH_SUBCOMMANDS = names("""
    git gh npm make just task rake cargo go mvn gradle gradlew docker podman docker-compose kubectl helm
    terraform tofu aws gcloud az systemctl sed rails manage.py artisan pip pip3 uv poetry apt apt-get brew
""")

# The files in its folder from which a program takes its commands.
RECIPES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "rake": ("Rakefile",),
    **dict.fromkeys(
        names("docker docker-compose"),
        ("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"),
    ),
    **dict.fromkeys(names("npm pnpm yarn bun"), ("package.json",)),
}
