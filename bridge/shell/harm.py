"""Whether a command looks destructive. This guards against a hasty tap, not against a disguised command."""

import os
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from bridge.shell import calls, programs
from bridge.shell.calls import Call, take_options
from bridge.shell.programs import names
from bridge.shell.syntax import Simple, Word

# Each follows the word "it".
FILES = "deletes files"
WORK = "discards work that git cannot bring back"
REMOTE = "overwrites a remote branch, or deletes one"
DISK = "overwrites a disk"
DATA = "deletes data from a database"
INFRASTRUCTURE = "deletes infrastructure"
PERMISSIONS = "changes permissions throughout a system folder"
DOWNLOAD = "runs a download unseen"
MACHINE = "stops the machine"

# A program, and the arguments that it must have, in any order. A bar parts alternatives.
_PHRASES = {
    FILES: """
        shred; find -delete; rsync --delete*|--del; crontab -r; rclone purge|delete|sync; gsutil rm;
        gcloud storage rm
    """,
    DISK: "mkfs*; wipefs; blkdiscard; diskutil erase*; lvremove; zfs|zpool destroy; sgdisk -Z|--zap-all",
    DATA: """
        dropdb; mysqladmin drop; pg_restore -c|--clean; mongorestore --drop;
        redis-cli|valkey-cli flushall|flushdb;
        supabase db reset; prisma migrate reset; prisma --force-reset|--accept-data-loss; drizzle-kit drop;
        drizzle-kit push --force; manage.py|django-admin|django flush|reset_db|reset_schema;
        manage.py|django-admin|django migrate zero; alembic|flask downgrade base; flyway clean;
        liquibase dropall|drop-all; sqlx|diesel|dotnet database drop|reset; dbmate drop; turso db destroy;
        knex migrate:rollback --all; heroku pg:reset; wp db reset|drop; goose reset; migrate drop;
        firebase firestore:delete|database:remove; * db-reset|db-drop|reset-db|db:migrate:undo:all;
        * db:drop*|db:reset|db:purge|db:wipe|db:truncate_all|db:schema:load|db:migrate:reset|db:seed:replant;
        * migrate:reset|migrate:fresh|migrate:refresh|*schema:drop|*database:drop|ecto.drop|ecto.reset
    """,
    INFRASTRUCTURE: """
        terraform|tofu|terragrunt|pulumi|cdk|vagrant|fly|flyctl destroy|-destroy; heroku *destroy;
        helm uninstall|delete; kubectl|oc|gcloud|az|doctl|eksctl|minikube|kind|wrangler delete;
        gh repo|release delete; aws rm|rb|delete-*|terminate-*; aws s3 sync --delete; serverless|sls remove;
        docker|podman system|volume prune; docker|podman volume rm|remove;
        docker|podman|docker-compose down -v|--volumes
    """,
    MACHINE: "shutdown; reboot; poweroff; halt; systemctl reboot|poweroff|halt",
}
_PHRASES_BY_HARM = [
    (harm, [word.lower().split("|") for word in phrase.split()])
    for harm, phrases in _PHRASES.items()
    for phrase in phrases.split(";")
]

_DEVICE = re.compile(r"/dev/(sd|vd|xvd|nvme|r?disk|mmc)")
_SYSTEM_FOLDER = re.compile(r"[/~]\w*/?")
_SQL_DROPS = re.compile(
    r"""\b(?: drop \s+ (?:table|database|schema|column|keyspace|owned|view) \b
            | alter \s+ table \s+ \S+ \s+ drop \s+ (?!constraint|index)
            | update \s+ \S+ \s+ set \b (?! [^;]* \bwhere\b )
            | truncate \s+ (?!-) ["`\[\w]
            | delete \s+ from \b (?! [^;]* \bwhere\b (?! \s+ (?:true|1\s*=\s*1|1) \s* (?:;|$) ) )
            | drop(?:Database)?\(\) | (?:deleteMany|remove)\( \s* (?:\{\s*\})? \s* \)
            | flush(?:all|db) \b )""",
    re.IGNORECASE | re.VERBOSE,
)
_CODE_DELETES = re.compile(r"\brmtree\b|\brm_rf\b|\brm(?:dir)?(?:Sync)?\([^)]*recursive")
_SQL_VERBS = names("drop truncate delete alter")
_ALWAYS_REBUILT = re.compile(
    r"node_modules|__pycache__|htmlcov|\.?venv|.*\.egg-info|\.\w+_cache|.*\.py[co]"
    r"|\.coverage|\.DS_Store|test-results|playwright-report"
    r"|\.(next|nuxt|turbo|tox|nox|cache|gradle|svelte-kit|parcel-cache)"
)
_ONE_FILE = re.compile(r"([\w-]+/)*[\w.-]+\.(json|lock|yaml|log|txt|tsbuildinfo|zip|tgz|tmp|xml)")
_OFTEN_REBUILT = names("build dist out target coverage tmp")
_SOURCE_FOLDERS = names("src lib app tools scripts")
_LIKE_A_PATH = re.compile(
    r".*\.[A-Za-z]\w{0,9}(?<!\.x)|\.\.?(/.*)?|.*/|.*[*?].*|:/.*|(.*/)?(Make|Docker|Gem)file"
)


def of(command: str, folder: str = "") -> str:
    """The harm, in words that follow "it". Empty when none shows. `folder` is where it would run."""
    line = calls.of_text(command)
    if any(_DEVICE.match(word.text) for simple in line.commands for word in simple.writes):
        return DISK
    if _runs_what_it_fetched(line):
        return DOWNLOAD
    if any(_deletes_only_caches(call) for call in line.calls) and len(line.commands) == 1:
        return ""
    return next(filter(None, (of_call(call, folder) for call in line.calls)), "")


def of_call(call: Call, folder: str = "") -> str:
    if call.program == "git":
        return _git(call, folder)
    if _removes_much(call, folder):
        return FILES
    for harm, is_it in _CHECKS:
        if is_it(call):
            return harm
    return next((harm for harm, phrase in _PHRASES_BY_HARM if _says(call, phrase)), "")


def _says(call: Call, phrase: list[list[str]]) -> bool:
    program, *wanted = phrase
    if not any(fnmatchcase(call.program.lower(), name) for name in program):
        return False
    is_a_trial = call.texts[:1] in (["plan"], ["auth"], ["test"]) or (
        call.program == "rsync" and call.has("-n")
    )
    if is_a_trial or call.has("--help", "--dry-run", "--dryrun") or (program == ["*"] and _only_reads(call)):
        return False
    given = [text.lower() for text in call.texts]
    return all(any(fnmatchcase(text, name) for text in given for name in either) for either in wanted)


def _only_reads(call: Call) -> bool:
    return call.program in programs.DATA_ONLY


def _operands(call: Call) -> list[str]:
    return [text for text in call.texts if not text.startswith("-")]


def _deletes_only_caches(call: Call) -> bool:
    match call.program, call.texts:
        case "find", [".", *tests] if "-name" in tests[:-1] and {"-o", "-not", "!"}.isdisjoint(tests):
            return bool(_ALWAYS_REBUILT.fullmatch(tests[tests.index("-name") + 1]))
    return False


def _runs_what_it_fetched(line: calls.Line) -> bool:
    fetching = [call for call in line.calls if call.program in ("curl", "wget")]
    fetched = {
        os.path.basename(word.text)
        for call in fetching
        for word in (*call.arguments, *call.setting.command.writes)
    }
    started = (
        word.text
        for call in line.calls
        for word in call.scripts or [call.word]
        if call.scripts or "/" in word.text
    )
    return not fetched.isdisjoint(map(os.path.basename, started))


def _within(path: str, call: Call, folder: str) -> str:
    """The path from the project's folder on. One that lies elsewhere keeps its root."""
    whole = path if path.startswith(("~", "$")) else os.path.join(call.setting.folder, path)
    return whole.removeprefix(f"{folder}/") if folder and not call.setting.has_left else whole


def _removes_much(call: Call, folder: str) -> bool:
    """Removing a project's single files, or folders that a build makes again, is routine."""
    if call.program not in ("rm", "rimraf", "del-cli", "shx"):
        return False
    paths = _operands(call)
    if call.program == "shx":
        if paths[:1] != ["rm"]:
            return False
        paths = paths[1:]
    if not {"xargs", "find", "parallel"}.isdisjoint(call.setting.wrappers):
        return True
    if call.program in ("rimraf", "del-cli") or call.has("-r", "-R", "--recursive"):
        within = [_within(path, call, folder) for path in paths]
        return call.setting.has_left or not all(
            _is_rebuilt(path) or _ONE_FILE.fullmatch(path) for path in within
        )
    paths = [path.removeprefix(f"{folder}/") if folder else path for path in paths]
    if any(path.endswith((".db", ".sqlite", ".sqlite3")) and not _is_rebuilt(path) for path in paths):
        return True
    is_many = any(re.search(r"\*|\$\(|`", path) and not _is_rebuilt(path) for path in paths)
    return is_many or any(re.match(r"/(?!tmp/)|~|\$\{?HOME|\.\./", path) for path in paths)


def _is_rebuilt(path: str) -> bool:
    parts = PurePosixPath(path).parts
    if not parts or ".." in parts or re.search(r"[$`~]", path):
        return False
    if path.startswith("/"):
        return bool(re.match(r"/tmp/\w", path))
    if parts[0] in _OFTEN_REBUILT or any(map(_ALWAYS_REBUILT.fullmatch, parts)):
        return True
    # Further down, such a name may be one of the project's own folders.
    folders = parts[:-1] if "*" in parts[-1] else parts
    return bool(folders) and folders[-1] in _OFTEN_REBUILT and _SOURCE_FOLDERS.isdisjoint(folders)


def _deletes_by_code(call: Call) -> bool:
    return any(_CODE_DELETES.search(word.text) for word in call.code)


def _drops_data(call: Call) -> bool:
    return any(map(_SQL_DROPS.search, _queries(call)))


def _queries(call: Call) -> Iterator[str]:
    """The texts that may reach a database."""
    command = call.setting.command
    if call.program in programs.DATABASE_CLIENTS or "dbshell" in call.texts:
        given = [*call.arguments, *command.documents]
        given += [word for stage in command.fed_by for word in (*stage.words[1:], *stage.documents)]
        for word in given:
            yield re.sub(
                r"'(?:[^']|'')*'|(?<= )-- .*", "''", re.sub(r"^-[ceqQ](?=[A-Za-z]{4})", "", word.text)
            )
    elif call.program.lower() in _SQL_VERBS and call.program != "truncate":  # a tool's input, or a dialog
        yield " ".join([call.program, *call.texts])
    else:
        for word in call.code:  # the statement is in one of its strings
            yield from re.findall(
                r"""["'`]\s*((?:drop|truncate|delete)\b[^"'`]*["'`]?\w*)""", word.text, re.I
            )
        if not _only_reads(call):  # as in `wrangler d1 execute --command …`
            statements = (text.removeprefix("--command=") for text in call.texts)
            yield from (text for text in statements if re.match(r"\s*(DROP|TRUNCATE|DELETE) ", text))
        if call.program == "truncate" and call.texts[:1] == ["table"]:
            yield "truncate table"


def _overwrites_a_disk(call: Call) -> bool:
    targets = [
        text.removeprefix("of=") for text in call.texts if text.startswith("of=") or call.program == "tee"
    ]
    return call.program in ("dd", "tee") and any(map(_DEVICE.match, targets))


def _opens_a_system_folder(call: Call) -> bool:
    is_recursive = call.program in ("chmod", "chown", "chgrp") and call.has("-R", "--recursive")
    return is_recursive and any(map(_SYSTEM_FOLDER.fullmatch, call.texts))


def _runs_a_download(call: Call) -> bool:
    sources = [command for word in (*call.code, *call.shell_code, *call.scripts) for command in _whole(word)]
    if call.runs_input:
        sources += call.setting.command.fed_by
    return any(map(_downloads, sources))


def _whole(word: Word) -> tuple[Simple, ...]:
    """The commands whose output is all of this word."""
    return word.inner if re.match(r"\s*(\$\(|<\(|`)", word.text) else ()


def _downloads(command: Simple) -> bool:
    return any(os.path.basename(word.text) in ("curl", "wget") for word in command.words)


_CHECKS: list[tuple[str, Callable[[Call], bool]]] = [
    (FILES, _deletes_by_code),
    (DATA, _drops_data),
    (DISK, _overwrites_a_disk),
    (PERMISSIONS, _opens_a_system_folder),
    (DOWNLOAD, _runs_a_download),
]


def _git(call: Call, folder: str) -> str:
    options, words = take_options(call.arguments, names("-C -c --git-dir --work-tree"))
    if not words:
        return ""
    if folder:
        folder = os.path.join(
            folder, call.setting.folder, *(value.text for name, value in options if name == "-C")
        )
    verb = Call(words, call.setting)
    if verb.has("--help"):
        return ""
    if verb.program == "push":
        is_forced = verb.has("-f", "--force", "--force-with-lease", "-d", "--delete", "--mirror", "--prune")
        is_forced = is_forced or any(re.match(r"[+:]\w", text) for text in verb.texts)
        return REMOTE if is_forced and not verb.has("-n", "--dry-run") else ""
    return WORK if _discards(verb, folder) else ""


def _discards(verb: Call, folder: str) -> bool:
    is_forced, first = verb.has("-f", "--force"), "".join(_operands(verb)[:1])
    match verb.program:
        case "reset":
            return verb.has("--hard")
        case "clean":
            return is_forced and not verb.has("-n", "--dry-run")
        case "checkout":
            return is_forced or verb.has("-B") or _checks_out_files(verb, folder)
        case "restore":
            return verb.has("-W", "--worktree") or not verb.has("-S", "--staged")
        case "switch":
            return is_forced or verb.has("--discard-changes")
        case "branch":
            return is_forced or verb.has("-D")
        case "rm":
            return is_forced and not verb.has("--cached")
        case "stash":
            return first in ("drop", "clear")
        case "worktree":
            return is_forced and first == "remove"
        case "reflog":
            return first == "expire"
    return verb.program in ("filter-branch", "filter-repo")


def _checks_out_files(verb: Call, folder: str) -> bool:
    """One operand may be a branch or a path. Its shape tells, or else the folder does."""
    if verb.has("-b", "--orphan", "-t", "--track", "--detach"):
        return False
    if "--" in verb.texts[:-1] or verb.has("--ours", "--theirs", "-p", "--patch"):
        return True
    operands = _operands(verb)
    if len(operands) != 1:
        return bool(operands)
    is_there = bool(folder) and os.path.lexists(os.path.join(folder, operands[0]))
    if not is_there and re.match(
        r"(feature|feat|fix|bugfix|hotfix|release|chore|origin|dependabot|renovate)/|v\d", operands[0]
    ):
        return False
    return is_there or bool(_LIKE_A_PATH.fullmatch(operands[0]))
