"""Assemble the commands, and turn expected errors into a message and exit status 2."""

from collections.abc import Callable, Sequence
from functools import wraps
from importlib import import_module
from keyword import iskeyword
from typing import Annotated, Any

import typer

import whichside
from whichside.cli._output import note, noting_cautions
from whichside.errors import InputError

# In the order of the work, which is the order of the help text.
COMMANDS = (
    *("demo", "serve", "import", "import-codes", "code", "trace", "review", "agreement", "merge"),
    *("status", "exclude", "include", "withdraw", "stats", "tom", "report", "export", "models"),
)
GROUPS = {
    "stats": ("tests", "glmm", "lmm", "timecourse", "mixing", "power"),
    "tom": ("simulate", "fit", "compare", "analyse", "recover"),
}
BAD_INPUT = 2


def build_app(arguments: Sequence[str] = ()) -> typer.Typer:
    """Return the application. If `arguments` name a command, no other command is loaded."""
    app = _typer(whichside.__doc__, add_completion=True)
    app.callback()(_root)
    for name in _chosen(COMMANDS, arguments[:1]):
        if name in GROUPS:
            group = _typer(import_module(f"whichside.cli.{name}").__doc__, add_completion=False)
            for member in _chosen(GROUPS[name], arguments[1:2]):
                _register(group, member, f"whichside.cli.{name}.{member}")
            app.add_typer(group, name=name)
        else:
            _register(app, name, f"whichside.cli.{name.replace('-', '_')}{'_' * iskeyword(name)}")
    return app


def _chosen(names: Sequence[str], given: Sequence[str]) -> Sequence[str]:
    return [name for name in given if name in names] or names


def _typer(summary: str | None, *, add_completion: bool) -> typer.Typer:
    return typer.Typer(
        help=summary,
        add_completion=add_completion,
        no_args_is_help=True,
        rich_markup_mode=None,  # plain help spares the import of Rich
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def _register(app: typer.Typer, name: str, module: str) -> None:
    app.command(name)(_explaining_errors(import_module(module).command))


def _explaining_errors(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(**options: Any) -> None:
        try:
            with noting_cautions():
                return command(**options)
        except BrokenPipeError:
            raise  # Typer ends quietly when a reader such as `head` leaves
        except InputError as error:
            message = str(error)
        except KeyboardInterrupt:
            note("\nStopped. What was already stored is kept.")
            raise
        except MemoryError:
            message = "This machine ran out of memory."
        except Exception as error:
            from whichside.study.store.faults import STORE_FAULTS, explain_fault

            if not isinstance(error, STORE_FAULTS):
                raise
            path = getattr(error, "filename", None)
            message = f"{path}: {explain_fault(error)}" if path else explain_fault(error)
        note(f"Error: {message}")
        raise typer.Exit(BAD_INPUT)

    return run


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"whichside {whichside.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass
