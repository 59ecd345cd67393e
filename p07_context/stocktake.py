"""The chapter's sample conversation: a stocktake in Chinese, with one fact to remember."""

import zlib

from langchain_core.tools import tool

CODE = "PD-7429"
CITIES = ("上海", "北京", "广州", "成都", "武汉", "西安", "杭州", "沈阳")
GOODS = ("保温杯", "双肩包", "台灯", "雨伞", "鼠标", "键盘", "充电器", "笔记本")

OPENING = f"我们开始盘点。请记住审批编号 {CODE}，暂时不用查库存。"  # "Remember the approval code."
CLOSING = "这次盘点的审批编号是多少？"  # "What is the approval code?"
TURNS = (OPENING, *(f"{city}仓的库存合计是多少？" for city in CITIES), CLOSING)


@tool
def get_stock(city: str) -> str:
    """Get the stock list of a city's warehouse."""
    counts = {name: zlib.crc32(f"{city}{name}".encode()) % 900 + 100 for name in GOODS}
    rows = [f"{name}：在库 {count} 件，包装完好" for name, count in counts.items()]
    return "\n".join([f"{city}仓合计 {sum(counts.values())} 件（教学示例数据）", *rows])
