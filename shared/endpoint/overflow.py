"""Recognise "the context is too long" in any vendor's words."""

import re


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_RATE = _pattern(
    r"rate ?limit|per (min|sec|hour|day)|\b[TR]P[MD]\b|quota|throttl|\bwait\b|too many requests"
    r"|daily|monthly|today"
    r"|concurren|balance|credit|billing|限流|频率|配额|额度|余额|每分钟|并发"
)
_KNOWN = _pattern(
    r"(max|completion|new) ?tokens\W+must be (at least 1|greater than 0|positive)\W+.{0,9}(-\d|\b0)"
    r"|range of input length|no user query found|too many (\w+ ){0,2}tokens"
    r"|max (message|input|prompt) tokens"
    r"|(reduce|shorten) (the |your )?(length of (the |your )?)?(prompt|input|messages|conversation)"
    r"|(inputs?|prompt)\W+(tokens\W+max new tokens\W+)?must (be <|have less than)"
)
_WINDOW = _pattern(
    r"context ?(length|window|size|limit|overflow)|context (is )?(too |full|exceeded)|上下文"
    r"|(model|max|maximum)('s)? context|\bn ctx|max(imum)? (model|seq|sequence|prompt|input) len"
)
_INPUT = _pattern(r"prompt|input|messages?\b|conversation|history|输入|消息|对话|提示词")
_REQUEST = _pattern(r"request|payload|tokens?\b|sequence|text|请求|文本|内容")
_SIZE = _pattern(r"token|length|long|large|big|size|characters|长|字|大")
_EXCESS = _pattern(
    r"exceed|too (long|large|big)|(longer|larger|greater|more) than|overflow"
    r"|(above|over|beyond) the"
    r"|maximum (context|prompt|input)|\bfull\b|not fit|is only|only support|\d > \d"
    r"|超过|超出|超长|超限|过长|太长|过大"
)
# Other things that can be too large, and that a summary would not shrink.
_OUTPUT = _pattern(r"max ?(new |completion |output )?tokens\b(?! allowed)|output|completion|输出")
_OTHER = _pattern(
    r"image|audio|\bfile|\btools?\b|function|schema|\bstop\b|header|\bur[il]\b|deadline|time ?out"
    r"|\.(name|id)\b|call id|metadata|图片|文件|工具"
)


def is_overflow(status: int, message: str) -> bool:
    text = message.replace("_", " ")
    if status == 413:
        return True
    about_rate = _RATE.search(text)
    if status in (401, 402, 403) or (status == 429 and about_rate):
        return False
    only_output = _OUTPUT.search(text) and not (_INPUT.search(text) or "requested" in text)
    if _WINDOW.search(text) and _EXCESS.search(text) and not only_output:
        return True
    if status == 429 or about_rate:
        return False
    if _KNOWN.search(text):
        return True
    subject = _INPUT.search(text) or (_REQUEST.search(text) and not _OUTPUT.search(text))
    return bool(subject and _SIZE.search(text) and _EXCESS.search(text) and not _OTHER.search(text))
