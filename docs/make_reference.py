"""Write commands.md from the commands' own help, and python.md from the functions' docstrings."""

import inspect
import re
import typing
from collections import Counter
from pathlib import Path

from typer.testing import CliRunner

import whichside
from whichside.cli._app import COMMANDS, GROUPS, build_app

OPTION = re.compile(r"^  -.*\n(?: {8}.*\n)*", re.MULTILINE)
CLUTTER = re.compile(r"^(Usage: |Arguments:\n|Options:\n)|\s+\[required]", re.MULTILINE)
COMMON = 3
COMMANDS_OPENING = """\
# Commands

Results go to standard output; progress and the next step go to standard error. The exit status is
0 when the job ran, even if some clips were unusable, and 2 for bad input. Input past a limit is
refused at once, and changes nothing. `--json` prints one object and nothing else. Whatever samples
takes `--seed`, and has a fixed default.

whichside replaces or deletes only files that it wrote and that nobody has changed since. It knows
them by checksums in a hidden folder, `.whichside`, beside them. Any other file in the way stops the
command, unless you named the path and give `--overwrite`.

`whichside --install-completion` adds completion to bash, zsh, fish or PowerShell.
"""
PYTHON_OPENING = """\
# Python

Every command's job is a function of `whichside`. A study is a path or an open `Study`, and a table
is a path or a pandas data frame. Bad input raises `whichside.errors.InputError`, whose message
names the cause, and cautions go to the logger `whichside`.

```python
import whichside

whichside.code_folder("samples/videos", "new-study", trials="samples/trials.csv", mirrored=False)
whichside.merge_choices("new-study", "samples/choices.csv")
table = whichside.responses("new-study")
fit = whichside.fit_glmm("on_target ~ task + (1 | participant)", table, where={"measure": "gaze"})
print(fit["fixed"][1]["estimate"])
```

Functions that take `workers` use all cores. Give them `whichside.parallel.Workers(jobs=2)` for
fewer, or `Workers(scheduler=ADDRESS)` for [a cluster](cluster.md).
"""


def helps() -> dict[str, str]:
    names = [f"{n} {member}".strip() for n in COMMANDS for member in GROUPS.get(n, [""])]
    return {
        name: CliRunner()
        .invoke(
            build_app(name.split()), f"{name} --help", prog_name="whichside", terminal_width=100
        )
        .stdout
        for name in names
    }


def commands() -> str:
    """An option that many commands describe in the same words is described once."""
    shown = helps()
    counts = Counter(_one_line(entry) for text in shown.values() for entry in OPTION.findall(text))
    common = [entry for entry, n in counts.items() if n >= COMMON]
    rows = [
        re.sub(r"(.*?)  +(.*)", r"| `\1` | \2 |", entry.replace("|", r"\|")) for entry in common
    ]
    parts = [COMMANDS_OPENING, "\n".join(["| Common option | Effect |", "|---|---|", *rows, ""])]
    for name, text in shown.items():
        shared = [entry for entry in OPTION.findall(text) if _one_line(entry) in common]
        for entry in shared:
            text = text.replace(entry, "")
        flags = [flag for entry in shared if (flag := entry.split()[0]) != "-h,"]
        text += f"  {', '.join(flags)}\n" * bool(flags)
        parts.append(f"## {name}\n\n```text\n{CLUTTER.sub('', text).rstrip()}\n```\n")
    return "\n".join(parts)


def _one_line(entry: str) -> str:
    option, *description = re.split(r"\s{2,}", entry.strip())
    return f"{option}  {' '.join(description)}"


def python() -> str:
    parts, option_sets = [PYTHON_OPENING], {}
    for name in whichside.__all__:
        thing = getattr(whichside, name)
        call = f"{name}.open" if inspect.isclass(thing) else name
        signature = inspect.signature(thing.open if inspect.isclass(thing) else thing)
        for parameter in signature.parameters.values():
            if typing.get_origin(parameter.annotation) is typing.Unpack:
                option_sets[parameter.name] = typing.get_args(parameter.annotation)[0]
        parts.append(f"## {name}\n\n`{call}{_bare(signature)}`\n\n{_prose(thing)}\n")
    parts += [
        f"## The `**{name}` arguments\n\n{_prose(own)}\n" for name, own in option_sets.items()
    ]
    return "\n".join(parts)


def _bare(signature: inspect.Signature) -> str:
    """Leave out the annotations, and the defaults that have no spelling."""
    parameters = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    bare = signature.replace(parameters=parameters, return_annotation=signature.empty)
    return re.sub(r"=<function .*? at \w+>", "=…", str(bare))


def _prose(thing: object) -> str:
    return re.sub("``+", "`", inspect.cleandoc(thing.__doc__))


PAGES = {
    Path(__file__).with_name("commands.md"): commands,
    Path(__file__).with_name("python.md"): python,
}

if __name__ == "__main__":
    for page, text in PAGES.items():
        page.write_text(text(), encoding="utf-8")
