"""Take out of a text the numbers that report nothing: numbering, ranks and deadlines."""

import re

_RANK_OR_DEADLINE = re.compile(
    r"""
    (?:(?<!\w)\#|\bNo\.[ ]?|\brank(?:s|ed)?[ ])\d(?![\w%千万百亿]|[.,]\d)
    | (?<![\w.,])\d(?:st|nd|rd|th)[ ]place\b
    | 第[ ]?\d[ ]?[名位步]
    | \b(?:within|next)[ ](?:\d\d?-)?\d\d?[ ](?:business[ ]|working[ ])?(?:hour|day|week)s?\b
    | (?:未来|接下来)[ ]?(?:\d\d?-)?\d\d?[ ]?(?:小时|天|周|个工作日)
    | (?<![\d.,去近])(?<![去近][ ])(?:\d\d?-)?\d\d?[ ]?(?:小时|天|周|个工作日)[之以]?内
    """,
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)
_RANKED_TABLE = re.compile(
    r"^\|[ *]*(?:#|No\.?|Rank|排名|名次|序号)[ *]*\|.*(?:\n\|.*)+", re.IGNORECASE | re.MULTILINE
)
_MARKER = re.compile(r"(?<![\w.,-])[(（]?(\d\d?)[.)）、](?!\d)(?=[ *]*\S)", re.ASCII)
_BEFORE_A_LIST = re.compile(r"(?:.*[:：.。])?[ *>-]*")
# A whole item is one word or ends in punctuation. "Returns: 1. Refunds were 2." is no list.
_ITEM = re.compile(r"[ *]*[^\W\d]+[ *]+|.*[,;.)%，；。）][ *]*")


def without_harmless_numbers(text: str) -> str:
    text = _RANKED_TABLE.sub(_without_rank_column, text)
    text = "\n".join(map(_without_inline_numbering, text.split("\n")))
    return _RANK_OR_DEADLINE.sub("|", text)


def _without_rank_column(table: re.Match[str]) -> str:
    header, rule, *rows = table[0].split("\n")
    for index, row in enumerate(rows):
        rank, _, rest = row[1:].partition("|")
        if rank.strip(" *") == str(index + 1):
            rows[index] = f"|{rest}"
    return "\n".join([header, rule, *rows])


def _without_inline_numbering(line: str) -> str:
    """As in "Ranking: 1. East, 2. North". It must count from 1, and reach 2."""
    before, *parts = _MARKER.split(line)
    numbers, items = parts[::2], parts[1::2]
    is_list = (
        len(numbers) > 1
        and all(int(number) == place for place, number in enumerate(numbers, 1))
        and _BEFORE_A_LIST.fullmatch(before)
        and all(map(_ITEM.fullmatch, items[:-1]))
    )
    return "|".join([before, *items]) if is_list else line
