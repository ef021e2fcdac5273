"""Text with {placeholders}. In a shell command, a value stays one piece of text."""

import re
import shlex
from collections.abc import Mapping

# ${VAR} and awk's {print $1} are the shell's business; {{name}} gives a literal {name}.
_PLACEHOLDER = re.compile(r"\{(?P<literal>\{[A-Za-z_]\w*\})\}|(?<!\$)\{(?P<name>[A-Za-z_]\w*)\}")
_HERE_DOCUMENT = (
    r"""(?P<opening>(?<!<)<<-?[ \t]*(?P<quoted>['"\\]?)(?P<word>[A-Za-z_]\w*)['"]?[^\n]*\n)"""
    r"(?P<body>.*?)(?P<closing>^\t*(?P=word)$)"
)
_TOKEN = re.compile(
    rf"""{_PLACEHOLDER.pattern}|{_HERE_DOCUMENT}|(?<!\S)\#|\\.?|\$\(|['"()\n]""",
    re.DOTALL | re.MULTILINE,
)
_SPECIAL = {'"': r'[\\$`"]', "<<": r"[\\$`]"}


def placeholders(template: str) -> set[str]:
    return {match["name"] for match in _PLACEHOLDER.finditer(template) if match["name"]}


def _filled(match: re.Match[str], values: Mapping[str, object], context: str) -> str:
    if match["literal"]:
        return match["literal"]
    value = str(values[match["name"]])
    if context in _SPECIAL:
        return re.sub(_SPECIAL[context], r"\\\g<0>", value)
    if context == "'":
        return value.replace("'", "'\\''")
    return value if context == "<<'" else shlex.quote(value)


def fill_text(template: str, values: Mapping[str, object]) -> str:
    """For an input file, where nothing is quoted."""
    return _PLACEHOLDER.sub(lambda match: _filled(match, values, "<<'"), template)


def _here_document(match: re.Match[str], values: Mapping[str, object]) -> str:
    context = "<<'" if match["quoted"] else "<<"
    body = _PLACEHOLDER.sub(lambda each: _filled(each, values, context), match["body"])
    return fill(match["opening"], values) + body + match["closing"]


def fill(template: str, values: Mapping[str, object]) -> str:
    """Replace each placeholder by its value, quoted to suit the quotes that it stands in."""
    contexts = [""]  # What is open at this point: quotes, parentheses or a comment.

    def replace(match: re.Match[str]) -> str:
        token, context = match[0], contexts[-1]
        if match["name"] or match["literal"]:
            return _filled(match, values, context)
        if match["opening"]:
            return _here_document(match, values)
        closer = {"'": "'", '"': '"', "(": ")", "#": "\n"}.get(context)
        if token == closer or (context == "'" and token == "\\'"):
            contexts.pop()
        elif token == "$(" and context not in ("'", "#"):
            contexts.append("(")
        elif token in ("'", '"', "(", "#") and context in ("", "("):
            contexts.append(token)
        return token

    return _TOKEN.sub(replace, template)
