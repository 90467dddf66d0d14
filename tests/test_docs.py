"""The manual, held against the code."""

import re
import tomllib
from pathlib import Path

import click

from bot.chat.commands.table import COMMANDS
from bot.cli.main import gonogo
from bridge.config import Config
from bridge.config.agents import OtherAgent, Voice
from bridge.config.commands import Command

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = (ROOT / "docs/reference.md").read_text()


def first_column(heading):
    section = REFERENCE.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return [
        it.replace("\\|", "|")
        for cell in re.findall(r"^\| (`.*?) \| ", section, re.MULTILINE)
        for it in re.findall("`(.*?)`", cell)
    ]


def test_the_reference_has_every_command_and_no_other():
    context = click.Context(gonogo)
    commands = {name: gonogo.get_command(context, name) for name in gonogo.list_commands(context)}
    listed = first_column("Command line")
    assert {it.split()[1] for it in listed} == {name for name, it in commands.items() if not it.hidden}
    for usage in listed:
        command = commands[usage.split()[1]]
        assert set(re.findall(r"(?<=[ \[])--?[a-z]+", usage)) <= {
            flag for it in command.params for flag in it.opts
        }
        assert all(name in usage for name in getattr(command, "commands", ()))
    assert first_column("In the chat") == [f"/{name} {it.arguments}".strip() for name, it in COMMANDS.items()]


def test_the_reference_has_every_setting_and_no_other():
    tables = {
        "voice": ("voice", Voice),
        "agents": ("agents.NAME", OtherAgent),
        "commands": ("commands.NAME", Command),
    }
    settings = {name for name in Config.model_fields if name not in tables}
    settings |= {f"{prefix}.{name}" for prefix, model in tables.values() for name in model.model_fields}
    assert set(first_column("config.toml")) == settings


def test_every_example_of_settings_is_valid():
    examples = [it for page in PAGES for it in re.findall(r"```toml\n(.*?)```", page.read_text(), re.DOTALL)]
    assert len(examples) > 2
    for example in examples:
        Config.model_validate(tomllib.loads(example))


def test_every_link_leads_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings], (
                    anchor
                )
