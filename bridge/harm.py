"""Whether a command looks destructive. This guards against a hasty tap, not against a disguised command."""

import re

_REST = r"[^\n;&|]{0,300}?"  # of the same command
_RULES = {
    "overwrites a remote branch, or deletes one": (
        rf"\bgit\b{_REST} push\b{_REST} (?:--force|--delete|--mirror|-[a-z]*[fd]\b|[+:]\w)"
    ),
    "discards work that git cannot bring back": (
        rf"\bgit\b{_REST} (?:reset\b{_REST} --hard|clean\b{_REST} (?:-[a-z]*f|--force)|stash (?:drop|clear)"
        rf"|branch\b{_REST} (?-i:-D)|checkout\b{_REST} (?:--|\.|-f|--force)(?!\S)|restore (?!--staged)"
        rf"|restore\b{_REST} --worktree|checkout (?!-)\S+ (?!\d>)[\w.]"
        rf"|(?:switch|worktree remove)\b{_REST} (?:-f|--force|--discard-changes)(?!\S)"
        rf"|rm\b(?!{_REST} --cached){_REST} (?:-r?f|--force)"
        r"|filter-(?:branch|repo)|reflog expire)"
    ),
    "deletes files": (
        rf"\bfind\b{_REST} (?:-delete|-exec rm)\b|\bxargs\b{_REST} rm\b|\bshred\s|\brsync\b{_REST} --delete"
        r"|\bshutil\.rmtree\b|\bcrontab -r\b"
    ),
    "overwrites a disk": (
        r"\b(?:mkfs|wipefs|blkdiscard|diskutil erase)|(?:\bof=|> ?)/dev/(?:sd|vd|nvme|r?disk|mmc)"
    ),
    "deletes data from a database": (
        r"\b(?:drop (?:table|database|schema)|truncate table|dropdb|dropDatabase|flush(?:all|db))\b"
        r"|(?-i:\bTRUNCATE) \w|[\"']truncate (?!-)\w"
        r"|\bdelete from [\w.]+\s*(?:[;'\"]|$)|\b(?:db:(?:drop|reset)|migrate[ :](?:reset|fresh))\b"
    ),
    "deletes infrastructure": (
        rf"\b(?:terraform|tofu|pulumi|cdk)\b{_REST} -?destroy\b|\bhelm (?:uninstall|delete)\b"
        rf"|\b(?:kubectl|gcloud|az|gh repo)(?= ){_REST} delete\b|\baws\b{_REST} (?:r[mb] |delete-|terminate-)"
        rf"|\bdocker\b{_REST} (?:(?:system|volume) prune|volume rm|down\b{_REST} (?:-v|--volumes))\b"
    ),
    "changes permissions throughout a system folder": rf"\bch(?:mod|own) -\w*R{_REST} [/~]\w*/?(?!\S)",
    "runs a download unseen": (
        r"\b(?:curl|wget)\b[^\n;]{0,300}?\| *(?:sudo (?:-\w+ )?)?"
        r"(?:(?:ba|z)?sh\b|(?:python[\d.]*|node|ruby|perl)(?: -(?!\S)| *(?:[;&|]|$)))"
        r"|\b(?:(?:ba|z)?sh|eval|source)(?: -\w+)* [\"']?[$<]\( ?(?:curl|wget)\b"
    ),
    "stops the machine": r"(?:^|[;&|]|\bsudo|\bsystemctl) *(?:shutdown|reboot|poweroff|halt)(?![\w.(-])",
}
_REMOVAL = re.compile(r"(?<![\w.-])(?<!git )rm\s+([^\n;&|)]*)")
_LEAVES_THE_PROJECT = re.compile(r"\bsudo\b|\bssh\b|\bcd +[\"']?(?:[/~$]|\.\.)")
_REBUILT = re.compile(
    r"/tmp/\w[\w./*-]*|(?:[\w.*-]+/)*(?:build|dist|out|target|node_modules|__pycache__|coverage|htmlcov|tmp"
    r"|\.?venv|\.(?:next|tox|cache|\w+_cache)|[\w*-]+\.egg-info)(?:/[\w./*-]*)?"
)


def of(command: str) -> str:
    """The harm, in words that follow "it". Empty when none shows."""
    command = re.sub(r"(?:[ \t]|\\\n)+", " ", command)
    leaves = _LEAVES_THE_PROJECT.search(command)
    for found in _REMOVAL.finditer(command):
        if _is_drastic(found[1], leaves is not None and leaves.start() < found.start()):
            return "deletes files"
    flags = re.IGNORECASE | re.MULTILINE
    return next((harm for harm, rule in _RULES.items() if re.search(rule, command, flags)), "")


def _is_drastic(arguments: str, elsewhere: bool) -> bool:
    """Removing a project's single files, or folders that a build makes again, is routine."""
    words = re.sub(r"\d?>+ ?\S*|[\"']", "", arguments).split()
    paths = [word for word in words if not word.startswith("-")]
    if any(re.match(r"-[a-zA-Z]*[rR]|--recursive", word) for word in words):
        return elsewhere or not all(_REBUILT.fullmatch(path) and ".." not in path for path in paths)
    is_many = any("*" in path and not _REBUILT.fullmatch(path) for path in paths)
    return is_many or any(re.match(r"/(?!tmp/)|~|\$HOME|\.\./", path) for path in paths)
