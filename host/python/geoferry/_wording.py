"""Suits the engine's messages, which speak of the command's options, to the keyword arguments."""

import re

from ._options import SPELLINGS, SWITCHES, ConvertOptions, RunOptions, WriteOptions

_KEYWORDS = {option: name for name, (option, _) in SPELLINGS.items()}
_OF_RUN = RunOptions.__annotations__.keys()
_OF_OTHERS = {*ConvertOptions.__annotations__, *WriteOptions.__annotations__, "parts"}

# The first two alternatives pass over what is not about our options: the user's own text, and another program's.
_OPTION = re.compile(
    r"""
    "[^"\n]*" | ogrinfo\ --\w+
    | '--(?P<quoted>[a-z-]+)\ <[^>]*>'
    | (?<![^\s(])
      (?: -(?P<side>[rw])\ (?P<setting>[A-Z][A-Z0-9_]*) (?:=(?P<value>[^\s,;)]+))?
        | --(?P<parameter>\w+(?=\ VALUE\b)|[A-Z]\w*(?![^\s,;:)])) (?P<blank>\ VALUE)?
        | --(?P<option>[a-z]+(?:-[a-z]+)*) (?![^\s,;:)])
          (?: (?P<colon>:)
            | \ (?P<word>FILE|NAME|[A-Z]+:\w+|(?<=--from\ )[A-Z]+|create|replace|append|upsert|none|csv)\b
            | (?<=--to)\ (?P<last>\w+)$
          )?
      )
    """,
    re.VERBOSE,
)
_CHOOSING = re.compile(r"with --(?:where or --select|select|where)\b")


def reworded(message: str, function: str) -> str:
    """`function` is the one of libgeoferry that has said it."""
    # A traceback quotes the user's code.
    text, heading, frames = message.partition("\nTraceback ")
    if function == "geoferry_write":
        # It has no `select` or `where`, as the caller holds the table.
        text = _CHOOSING.sub("before writing", text).replace("use --select", "leave such columns out")
    is_run = "_run" in function
    return _OPTION.sub(lambda found: _as_argument(found, is_run), text) + heading + frames


def _as_argument(found: re.Match[str], is_run: bool) -> str:
    if found["side"] and not is_run:
        name = "reader_settings" if found["side"] == "r" else "writer_settings"
        value = _literal(found["value"] or "...")
        return f'{name}={{"{found["setting"]}": {value}}}'
    if found["parameter"] and is_run:
        return f'parameters={{"{found["parameter"]}": ...}}' if found["blank"] else found["parameter"]
    option = found["option"] or found["quoted"] or ""
    name = _KEYWORDS.get(option, option.replace("-", "_"))
    if name not in (_OF_RUN if is_run else _OF_OTHERS):
        return found[0]
    if found["quoted"] or found["colon"]:
        return name + (found["colon"] or "")
    word = found["word"] or found["last"]
    return f"{name}={_literal(word) if word else 'True' if name in SWITCHES else '...'}"


def _literal(word: str) -> str:
    return "..." if word in ("FILE", "NAME", "N", "...") else f'"{word}"'
