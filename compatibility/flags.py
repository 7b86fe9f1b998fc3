"""Lists each command's operands, flags and allowed values, as its help gives them."""

import re
from collections.abc import Iterator

from .program import Program

# The start of an entry, such as `  -t, --target <COLUMN>` or `  <FILE>`. Descriptions are indented further.
ENTRY = re.compile(r"^(?=  [<\[]|  -\w,? |      --)", re.MULTILINE)
FLAG = re.compile(r"\s*(?:(?P<short>-\w), )?(?P<long>--[\w-]+)(?P<value> <|\[=)?")
VALUES = {None: "takes no value", " <": "takes a value", "[=": "may take a value"}


def _allowed(entry: str) -> list[str]:
    if inline := re.search(r"\[possible\s+values:\s+([^\]]*)\]", entry):
        return re.split(r",\s+", inline[1])
    return re.findall(r"^ +- ([^\s:]+)", entry.partition("Possible values:")[2], re.MULTILINE)


def of_help(command: str, text: str) -> Iterator[str]:
    yield command
    operands = 0
    for entry in ENTRY.split(text)[1:]:
        if flag := FLAG.match(entry):
            subject = f"{command} {flag['long']}"
            yield f"{subject} {VALUES[flag['value']]}"
            if flag["short"]:
                yield f"{subject} is also {flag['short']}"
        else:
            operands += 1
            subject = f"{command} operand {operands}"
            yield subject
            if entry.split()[0].endswith("..."):
                yield f"{subject} may be repeated"
        yield from (f"{subject} allows {value}" for value in _allowed(entry))


def facts(program: Program, words: tuple[str, ...] = ()) -> set[str]:
    """Those of the command that `words` name, and of all its subcommands."""
    text = program.text(*words, "--help")
    section = text.partition("\nCommands:\n")[2].partition("\n\n")[0]
    subcommands = set(re.findall(r"^  (\S+)", section, re.MULTILINE)) - {"help"}
    own = set(of_help(" ".join(("metakin", *words)), text))
    return own.union(*(facts(program, (*words, name)) for name in subcommands))
