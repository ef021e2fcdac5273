"""Shell commands with {placeholders}, filled so that a value stays one piece of text."""

import re
import shlex
from collections.abc import Mapping

# ${VAR} and awk's {print $1} are the shell's business; {{name}} gives a literal {name}.
_TOKEN = re.compile(
    r"\{(?P<literal>\{[A-Za-z_]\w*\})\}|\$\{\w*\}|\{(?P<name>[A-Za-z_]\w*)\}"
    r"""|(?P<comment>(?<!\S)\#)|\\.?|\$\(|['"()\n]""",
    re.DOTALL,
)
_PLACEHOLDER = re.compile(r"\{\{\w+\}\}|(?<!\$)\{([A-Za-z_]\w*)\}")


def placeholders(template: str) -> set[str]:
    return set(filter(None, _PLACEHOLDER.findall(template)))


def _quote(value: str, context: str) -> str:
    if context == "'":
        return value.replace("'", "'\\''")
    if context == '"':
        return re.sub(r'([\\$`"])', r"\\\1", value)
    return shlex.quote(value)


def fill(template: str, values: Mapping[str, object]) -> str:
    """Replace each placeholder by its value, quoted to suit the quotes that it stands in."""
    contexts = [""]  # What is open at this point: quotes, parentheses or a comment.

    def replace(match: re.Match[str]) -> str:
        token, context = match[0], contexts[-1]
        if match["name"]:
            return _quote(str(values[match["name"]]), context)
        if match["literal"]:
            return match["literal"]
        closer = {"'": "'", '"': '"', "(": ")", "#": "\n"}.get(context)
        if token == closer or (context == "'" and token == "\\'"):
            contexts.pop()
        elif token == "$(" and context not in ("'", "#"):
            contexts.append("(")
        elif token in ("'", '"', "(", "#") and context in ("", "("):
            contexts.append(token)
        return token

    return _TOKEN.sub(replace, template)
