"""Parts a reply into its writer's own words and the earlier messages that it quotes."""

import re

_FORWARD = re.compile(r"(?i)\W*(fwd?|wg|tr|rv|enc|i|vs|vb|doorst)\s*:")
_REPLY = re.compile(r"(?i)(?:\[.*?\] *)?(re|aw|sv|antw)\s*:")
_WROTE = "wrote|writes|schrieb|a écrit|escribió|ha scritto|escreveu|schreef|skrev|написал"
_ATTRIBUTION = re.compile(rf"(?m)^(?:On .{{0,150}}\n)?.{{0,200}}\b(?:{_WROTE})\b.{{0,100}}: *$")
_QUOTED_LINE = re.compile(r"(?m)^>.*\n?")
# Outlook marks no lines, and heads the earlier message with its sender, its date and more.
_EARLIER_HEADER = re.compile(
    r"(?m)^(?:[-_]{2}.{0,60}[-_]{2}\s*\n)?"
    r"(From|Von|De|Da|Van|Fra|Från) ?: .+\n(?=(?:.*\n){0,2}.*\d)(?:(?!\1)\w[\w ]{0,15}: .+\n){2}"
)


def split_reply(text: str, subject: str, is_reply: bool = False) -> tuple[str, str]:
    """The writer's own text and the quoted one. What is forwarded counts as the writer's own.

    ">" may be a prompt or Markdown, so it quotes only in what `is_reply`, has a reply's subject
    or has a line such as "Ola wrote:"."""
    if "\n" not in text or _FORWARD.match(subject):
        return text, ""
    reply, quoted = text, []
    if header := _EARLIER_HEADER.search(text):
        reply, quoted = text[: header.start()], [text[header.start() :]]
    if lines := _QUOTED_LINE.findall(reply) if ">" in reply else []:
        rest, attributions = _ATTRIBUTION.subn("", _QUOTED_LINE.sub("", reply))
        if is_reply or attributions or _REPLY.match(subject):
            reply, quoted = rest, [*(line.lstrip("> ") for line in lines), *quoted]
    return (reply.strip(), "".join(quoted).strip()) if quoted and reply.strip() else (text, "")
