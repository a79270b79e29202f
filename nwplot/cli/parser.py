"""From the words of a command line to keywords. A flag may take several values, unlike in click."""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import click
from click.core import ParameterSource

from nwplot import errors
from nwplot.cli.console import reporting

Keywords = dict[str, Any]  # the options that the user gave, and no others

_HEADINGS = {"source": "Data", "where": "Points", "to": "Output"}
_FLAG = re.compile(r"-(?![\d.]|inf$).+")
_NUMBERS = re.compile(r"[-+\d.,e]*\d\.?")
_DATA_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".gz", ".xlsx", ".xls", ".parquet")


class Command(click.Command):
    """Calls its function with a dictionary of keywords for each bundle of options."""

    def __init__(
        self, function: Callable[..., None], examples: str, **bundles: Sequence[click.Parameter]
    ) -> None:
        quiet = click.Option(["-q", "--quiet"], is_flag=True, help="No notes or progress.")
        params = [*chain(*bundles.values()), quiet]
        epilog = f"\b\nExamples:{examples}"
        super().__init__(function.__name__, params=params, help=function.__doc__, epilog=epilog)
        self._function, self._bundles = function, bundles

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:  # shell completion, on a line that is not finished
            return super().parse_args(ctx, args)
        return super().parse_args(ctx, _one_value_per_flag(ctx, args))

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        general = self.get_params(ctx)[-2:]  # --quiet and --help
        for bundle, params in {**self._bundles, "general": general}.items():
            with formatter.section(_HEADINGS.get(bundle, bundle.capitalize())):
                options = (param for param in params if isinstance(param, click.Option))
                formatter.write_dl([row for o in options if (row := o.get_help_record(ctx))], 24)

    def invoke(self, ctx: click.Context) -> None:
        keywords = {
            bundle: {name: ctx.params[name] for name in given(*params)}
            for bundle, params in self._bundles.items()
        }
        token = errors.spelling.set(self._as_flag)
        try:
            with reporting(ctx.params["quiet"]):
                self._function(**keywords)
        finally:
            errors.spelling.reset(token)

    def _as_flag(self, keyword: str, *values: object) -> str:
        flags = {param.name: param.opts[0] for param in self.params}
        words = (
            f"{value:g}" if isinstance(value, float) else shlex.quote(str(value))
            for value in values
            if not isinstance(value, bool)
        )
        return " ".join([flags.get(keyword, f"--{keyword.replace('_', '-')}"), *words])


def command(
    examples: str, **bundles: Sequence[click.Parameter]
) -> Callable[[Callable[..., None]], Command]:
    return lambda function: Command(function, examples, **bundles)


def given(*options: click.Parameter | str) -> list[str]:
    """The names of those options that the user typed."""
    source = click.get_current_context().get_parameter_source
    names = (each if isinstance(each, str) else str(each.name) for each in options)
    return [name for name in names if source(name) is ParameterSource.COMMANDLINE]


def refuse(*options: click.Parameter | str, because: str) -> None:
    """Stop if the user gave one of these options, which would change nothing."""
    for name in given(*options):
        raise errors.no_effect(name, because)


def _options(command: click.Command, ctx: click.Context) -> dict[str, click.Option]:
    options = (param for param in command.get_params(ctx) if isinstance(param, click.Option))
    return {flag: option for option in options for flag in option.opts}


def _one_value_per_flag(ctx: click.Context, args: list[str]) -> list[str]:
    """Turn `--sigma 1 2 a.csv` into `--sigma 1 --sigma 2 -- a.csv`."""
    options = _options(ctx.command, ctx)
    words = list(args)
    given: list[list[str]] = []  # each a flag and its values
    further: list[list[str]] = []  # those of `given` whose flag the user did not repeat
    files: list[str] = []
    strays: list[tuple[str, str]] = []  # those of `files` just after a flag's values, with it
    open_list = full = None
    while words:
        word = words.pop(0)
        if word == "--":
            files += words
            break
        if _FLAG.fullmatch(word):
            flag, *values = entry = _take_option(ctx, options, word, words)
            option = options[flag]
            if values and not option.multiple and any(other[0] in option.opts for other in given):
                ctx.fail(f"{flag} is given twice; keep one.")
            given.append(entry)
            open_list = flag if option.multiple else None
            full = flag if values else None
        elif open_list:
            given.append([open_list, word])
            further.append(given[-1])
        else:
            files.append(word)
            strays += [(full, word)] if full else []
            full = None
    for entry in _files_among(further, look_on_disk=not files):
        given.remove(entry)
        files.append(entry[1])
    for flag, word in strays:
        _refuse_extra_value(ctx, options[flag], flag, word, has_other_file=len(files) > 1)
    if len(files) > 1:
        hint = "" if all(map(_is_data_name, files)) else "; a column follows -x, -t or --group"
        ctx.fail(f"Only one file can be read, but {len(files)} are named: {' '.join(files)}{hint}")
    return [word for entry in given for word in entry] + ["--", *files]


def _refuse_extra_value(
    ctx: click.Context, option: click.Option, flag: str, word: str, has_other_file: bool
) -> None:
    """Stop if `word`, which follows the option's values, is one more of them and not the file."""
    is_value = word in getattr(option.type, "choices", ()) or _NUMBERS.fullmatch(word)
    if (has_other_file or is_value) and not (_is_data_name(word) or _names_a_file(word)):
        count = "one value" if option.nargs == 1 else f"{option.nargs} values"
        remedy = "remove it" if is_value else "remove it, or quote a value that has spaces"
        ctx.fail(f"{flag} takes {count}, so {word!r} is left over; {remedy}.")


def _take_option(
    ctx: click.Context, options: dict[str, click.Option], word: str, rest: list[str]
) -> list[str]:
    """The flag in `word` and the values that it needs, which are removed from `rest`."""
    if word.startswith("--"):
        flag, *attached = word.split("=", 1)
    else:
        flag, *attached = filter(None, (word[:2], word[2:]))
    if flag not in options:
        raise _unknown_option(ctx, flag)
    if options[flag].is_flag:
        if attached and flag.startswith("--"):
            ctx.fail(f"{flag} takes no value.")
        rest[:0] = [f"-{letters}" for letters in attached]  # as in -qo
        return [flag]
    count = options[flag].nargs
    while len(attached) < count:
        if not rest or rest[0] in options:
            ctx.fail(f"{flag} needs {'a value' if count == 1 else f'{count} values'}.")
        attached.append(rest.pop(0))
    return [flag, *attached]


def _unknown_option(ctx: click.Context, flag: str) -> click.UsageError:
    group = ctx.find_root().command
    assert isinstance(group, click.Group)
    owners = [name for name, command in group.commands.items() if flag in _options(command, ctx)]
    if not owners:
        return click.NoSuchOption(flag, possibilities=list(_options(ctx.command, ctx)), ctx=ctx)
    return click.UsageError(
        f"{flag} has no effect on `{ctx.info_name}`; it is an option of {', '.join(owners)}.", ctx
    )


def _files_among(entries: list[list[str]], look_on_disk: bool) -> list[list[str]]:
    """The would-be list values that name the data. A number never does, even if a file has it."""
    named = [e for e in entries if _is_data_name(e[1])]
    if named or not look_on_disk:
        return named
    return [e for e in entries if not _NUMBERS.fullmatch(e[1]) and _names_a_file(e[1])]


def _is_data_name(word: str) -> bool:
    return word == "-" or word.lower().endswith(_DATA_SUFFIXES)


def _names_a_file(word: str) -> bool:
    # Unlike Path, these do not raise on a word that is too long to be a name.
    return os.path.exists(word) and not os.path.isdir(word)  # noqa: PTH110, PTH112
