"""Numbers in folded text, in Arabic or Chinese numerals."""

import re
from functools import lru_cache

_DIGITS = dict(
    zip(
        "零一二三四五六七八九〇两壹贰叁肆伍陆柒捌玖", [*range(10), 0, 2, *range(1, 10)], strict=True
    )
)
_POWERS = {"十": 10, "拾": 10, "百": 100, "千": 1000}
_HAN = "".join([*_DIGITS, *_POWERS, "廿"]).replace("两", "")

# The digits are counted, so that no run of them is too long for a float, or slow to pass over.
ARABIC = r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,3}(?![0-9])|[0-9]{1,12}+)(?:\.[0-9]{1,12}+)?+(?![0-9])"
# 两 is a numeral at the start, as in 两片, and otherwise the unit of 三两.
CHINESE = rf"[两{_HAN}][{_HAN}]{{0,8}}+(?:点[{_HAN}]{{1,4}}+)?+"
NUMBER = rf"(?:{ARABIC}|{CHINESE}|半)"
# What a NUMBER can start with, for a character class.
NUMERALS = f"0-9两半{_HAN}"
RANGE_MARK = r"(?:-{1,2}|[~—–−〜至到])"

_FRACTION = re.compile("([1-3])/([2-48])")


@lru_cache(maxsize=4096)
def number_of(written: str) -> float | None:
    """What a NUMBER or a simple fraction stands for. None if that is vague, as in 三四."""
    if fraction := _FRACTION.fullmatch(written):
        return int(fraction[1]) / int(fraction[2])
    if written.isascii():
        return float(written.replace(",", ""))
    if written == "半":
        return 0.5
    whole, _, decimals = written.replace("廿", "二十").partition("点")
    integer = _integer_of(whole)
    if integer is None or not all(char in _DIGITS for char in decimals):
        return None
    return float(f"{integer}.{digits_of(decimals)}")


def digits_of(written: str) -> str:
    """二〇二一 as 2021."""
    return "".join(str(_DIGITS.get(char, char)) for char in written)


def _integer_of(written: str) -> int | None:
    total, digit, last_power = 0, None, 10_000
    for char in written:
        if char in _POWERS:
            if _POWERS[char] >= last_power:
                return None
            last_power = _POWERS[char]
            total, digit = total + (digit or 1) * last_power, None
        elif digit:
            return None
        else:
            digit = _DIGITS[char]
    # 一百四 is 140, and 一百零四 is 104.
    if digit and written[-2:-1] in _POWERS:
        digit *= last_power // 10
    return total + (digit or 0)
