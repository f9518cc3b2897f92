"""The characters that OpenCC has simplified in two ways between its versions 1.1.9 and 1.4.2.

They are folded as written here, whichever version is installed. An index that was made before
they were fixed keeps the former way, since a spelling also decides where a word is cut.
"""

from collections.abc import Callable

# Each character, how it is folded, and how it formerly was.
_TABLE = """
    劄札劄 幷并幷 扞捍扞 拚拼拚 搧扇搧 擡抬擡 牴抵牴 箚札箚 舖铺舖 袷夹袷 谿溪谿
    貍狸貍 遶绕遶 陞升陞 𠼤𫪄𠼤 𰻞𰻝𰻞 逕径迳 坏坏坯 甦甦苏 甯甯宁 礆礆硷
"""
_VARIANTS = [tuple(row) for row in _TABLE.split()]


def fixed_folds(former: str) -> dict[str, str]:
    """With the characters of `former` folded in the former way."""
    return {variant: then if variant in former else now for variant, now, then in _VARIANTS}


def folded_formerly(holds: Callable[[str], bool]) -> str:
    """The characters that an index folds in the former way, told from those that its terms hold.

    It may name one that the index never met, which loses no hit.
    """
    return "".join(
        variant
        for variant, now, then in _VARIANTS
        if holds(then) and not (now == variant and holds(variant))
    )
