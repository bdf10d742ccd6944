"""Keeps text from users, models and tools from being rewritten by Streamlit's Markdown.

Streamlit loads images, reads `$5 … $10` as maths and `2*3*4` as emphasis, and turns `:red[…]`,
`:tada:` and `->` into colours, emoji and arrows.
"""

import re
from functools import lru_cache
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.token import Token

from threadglass.agent.text.keywords import UNSPACED
from threadglass.agent.text.preview import fenced

# An empty span. Emoji and arrows are matched after escapes are resolved, so only a break in the
# text stops them. Unlike an invisible character, it is not copied with the text.
_BREAK = ":small[]"
_SHORTCODE = r"(?<=:)[\w+-](?=[\w+/-]*:)"
_ARROW = r"(?<!\S)(?:<(?=->?(?!\S)|=(?!\S))|-(?=[->](?!\S))|[>~](?==(?!\S)))"
# A hyphen within a word is safe, and a screen reader would read out its backslash.
_PLAIN = re.compile(rf"(?P<split>{_SHORTCODE}|{_ARROW})|(?!(?<=\w)-\w)[!-/:-@\[-`{{-~]")

_PROSE = re.compile(
    r"(?P<code>(?<!`)(?P<ticks>`+)(?!`)(?:[^\n]|\n(?!\s*\n)){1,2000}?(?<!`)(?P=ticks)(?!`))"
    r"|(?P<indent>^[ \t]*+)?(?:\\\[(?P<display>.{1,2000}?)\\\]|\$\$(?P<dollars>.{1,2000}?)\$\$)"
    r"|\\\((?P<inline>[^\n]{1,500}?)\\\)"
    # Pandoc's rule tells maths from money: no space inside either end, and no digit after.
    # A number followed by a word is money too.
    r"|(?P<maths>(?<![A-Za-z0-9])\$(?![\s$]|[\d.,]+ [(A-Za-z]{2})"
    r"[^$\n`]{1,500}(?<![\s\\(/-])\$(?![\d$]))"
    r"|(?P<kept>\\.|<?https?://[^\s<>\[\]()]+|~~|^[ \t>]*+[ \t:|-]++$)"
    rf"|(?P<times>(?<=[\w)!%])(?<![{UNSPACED}])\*\*?(?![{UNSPACED}])(?=[\w(√]|[-.]\d))"
    rf"|(?P<split>{_SHORTCODE}|{_ARROW})"
    r"|(?P<sign>[$~]|!(?=\[)|:(?=[^\s*_]))",
    re.DOTALL | re.MULTILINE,
)
MAX_NESTING = 50
_FULL = MarkdownIt("js-default")
_EMPHASIS = MarkdownIt("js-default").disable(["link", "image"])
_BLOCKS = (
    MarkdownIt(options_update={"maxNesting": 2 * MAX_NESTING})
    .disable("inline")
    .disable("html_block")
)


def plain(text: str) -> str:
    """For labels and captions: shown letter for letter, on one line."""
    return _PLAIN.sub(_escape, " ".join(text.split()))


@lru_cache(maxsize=128)
def reply_markdown(text: str) -> str:
    """For replies: Markdown, code and maths work. An image becomes a link."""
    lines, blocks = re.split(r"\r\n?|\n", text), _BLOCKS.parse(text)
    if any(map(_is_too_deep, blocks)):
        return fenced(text)
    parts, done = [], 0
    for token in blocks:
        if token.type in ("fence", "code_block") and token.map:
            start, end = token.map
            if token.type == "fence":  # a diagram could name an image to load
                lines[start] = re.sub("(?i)mermaid", "text", lines[start])
            parts += (
                [_prose(lines[done:start]), *lines[start:end]] if start > done else lines[start:end]
            )
            done = end
    safe = "\n".join([*parts, _prose(lines[done:])] if lines[done:] else parts)
    # The patterns above can be fooled about where code ends. A real parser has the last word.
    if "![" in safe and "<img" in _FULL.render(safe):
        return safe.replace("![", "! [")
    return safe


def _is_too_deep(block: Token) -> bool:
    """The browser's Markdown is recursive, and would show a stack trace in its place."""
    marks = re.findall(r"[*_~\[\]]", block.content) if block.type == "inline" else []
    if len(marks) < 2 * MAX_NESTING:
        return block.level >= MAX_NESTING
    brackets = accumulate(
        marks, lambda n, mark: max(n + (mark == "[") - (mark == "]"), 0), initial=0
    )
    [line] = _EMPHASIS.parseInline(block.content)
    return max(*brackets, *(part.level for part in line.children or ())) >= MAX_NESTING


def _prose(lines: list[str]) -> str:
    return _PROSE.sub(_rewrite, "\n".join(lines))


def _rewrite(found: re.Match[str]) -> str:
    if formula := found["display"] or found["dollars"]:
        indent = found["indent"]
        if indent is None:
            return f"$${formula.strip()}$$"
        rest = "\n" if found.string[found.end() : found.end() + 1].strip("\n") else ""
        return f"{indent}$$\n{indent}{formula.strip()}\n{indent}$${rest}"
    if found["inline"]:
        return f"${found['inline'].strip()}$"
    if found["times"]:
        # In "**a**(b)" these stars close bold text.
        opened = rf"(?<![\w)!%*]){re.escape(found[0])}[^\s*][^*\n]*\Z"
        if re.compile(opened).search(found.string, max(found.start() - 200, 0), found.start()):
            return found[0]
        return found[0].replace("*", r"\*")
    return _escape(found) if found["split"] or found["sign"] else found[0]


def _escape(found: re.Match[str]) -> str:
    character = found[0] if found[0].isalnum() else f"\\{found[0]}"
    return character + _BREAK if found["split"] else character


def file_stem(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name)
