"""Which mentions may identify a person. A mention is private unless it is shown to be clinical."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from ..text.folding import fold
from .gold import alternatives
from .roles import Role, role_of
from .vocabulary import concepts

# A label with no role is clinical if so many of its distinct terms are in the vocabulary.
AGREEING_SHARE, AGREEING_TERMS = 0.25, 3
# The vocabulary's lists of words such as 母亲, 内科 and 凌晨, which show nothing about a label.
NEUTRAL_LISTS = frozenset({"PERSON", "DEPARTMENT", "MODIFIER"})

_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许邓韩冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢"
    "姚沈钟姜崔谭陆范汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫雷龙黎史陶贺毛段郝顾龚邵万覃武钱戴严欧莫孔向"
    "常汤康易乔赖文施洪辛柯庄温牛樊葛邢安齐伍庞颜倪聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝包宁尚符舒阮纪梅童凌"
    "毕单季裴霍涂成苗谷盛曲翁冉骆蓝路游靳管柴蒙鲍华喻祁蒲房滕屈饶解牟艾尤阳时穆农司卓古吉缪简车项连芦麦褚"
    "娄窦戚岑景党宫费卜冷晏席卫米柏宗瞿桂全佟应臧闵苟邬边卞姬师和仇栾隋商刁沙荣巫寇桑郎甄丛仲虞敖巩明佘池"
    "查麻苑迟邝官封谈匡鞠惠荆乐冀郁胥南班储原栗燕楚鄢劳谌奚皮粟冼蔺楼盘满闻位厉伊仝区郜海阚花权强帅屠豆朴"
    "盖练廉禹井祖漆巴丰支卿国狄平计索宣晋相初门云容敬来扈晁芮都普阙浦戈伏鹿薄邸雍辜羊乌母裘亓修邰赫杭况那"
    "宿鲜印逯隆茹诸战慕危玉银亢嵇公哈湛宾戎勾茅利於呼居揭干但尉冶斯元束檀衣信展阴昝智幸奉植衡富尧闭由傅萧"
    "阎钮郗"
)
_LONG_SURNAMES = (
    "欧阳|司马|上官|诸葛|东方|皇甫|尉迟|公孙|慕容|长孙|宇文|司徒|令狐|夏侯|端木|南宫|西门"
)
# No name ends in one of these.
_CLINICAL_ENDINGS = "体部骨肌腔齿病症炎癌痛术汤丸片剂胶灸"
_NAME = re.compile(
    rf"(?:{_LONG_SURNAMES}|[{_SURNAMES}])(?P<given>[\u3400-\u9fff*x]{{1,2}})"
    rf"(?<![{_CLINICAL_ENDINGS}])"
    rf"|[小老阿][{_SURNAMES}]|[a-z]+(?:[ .,]+[a-z]+)+"
)
_MARKS = re.compile(
    "|".join(
        [
            # Numbers, but not an amount such as 1000mg.
            r"\d{5}|\d{4}(?![a-zμ])|\d{3}[- ]\d{3}[- ]\d|\d\*{2}|[〇零幺一二三四五六七八九]{4}",
            r"\d月\d|\d[-/]\d\d?[-/]\d\d",
            r"@|://|www\.|wxid",
            r"[省市县村街巷]|医院|卫生院|公司|学校|小区|\d[号栋幢室床]",
            r"某|先生|女士|小姐|医生|医师|大夫|主任|护士|[\u4e00-\u9fff][·•][\u4e00-\u9fff]",
        ]
    )
)


class Term(NamedTuple):
    text: str
    label: str


@cache
def shipped_terms() -> frozenset[str]:
    return frozenset(fold(name) for concept in concepts() for name in concept.names)


@cache
def _clinical_terms() -> frozenset[str]:
    clinical = (concept for concept in concepts() if concept.label not in NEUTRAL_LISTS)
    return frozenset(fold(name) for concept in clinical for name in concept.names)


def looks_like_identifier(text: str) -> bool:
    """A number, date, address or name, unless the vocabulary has it. In doubt it does."""
    folded = fold(text).strip()
    unspaced = "".join(folded.split())
    if unspaced in shipped_terms():
        return False
    if _MARKS.search(folded) or _MARKS.search(unspaced):
        return True
    name = _NAME.fullmatch(folded) or _NAME.fullmatch(unspaced)
    # 左 and 高 are surnames, but 左肾 and 高血钙 are no names.
    return name is not None and name["given"] not in _clinical_terms()


def is_clinical(label: str, n_agreeing: int = 0, n_terms: int = 0) -> bool:
    """By its role or, if it has none, by how many of its terms are known to be clinical."""
    roles = {role_of(name) for name in alternatives(label)}
    if Role.IDENTIFIER in roles:
        return False
    return None not in roles or n_agreeing >= max(AGREEING_TERMS, AGREEING_SHARE * n_terms)


def private_terms(terms: Iterable[Term]) -> set[Term]:
    """Those whose label is not clinical, and those that look like an identifier or hold one."""
    by_label: dict[str, set[Term]] = defaultdict(set)
    for term in terms:
        by_label[term.label].add(term)
    by_their_label: set[Term] = set()
    by_their_look: set[Term] = set()
    for label, own in by_label.items():
        suspects = {term for term in own if looks_like_identifier(term.text)}
        n_agreeing = sum(fold(term.text) in _clinical_terms() for term in own)
        # SIGN may stand for a signature, whatever its role.
        mostly_suspects = len(suspects) > max(AGREEING_TERMS, len(own) / 2)
        if is_clinical(label, n_agreeing, len(own)) and not mostly_suspects:
            by_their_look |= suspects
        else:
            by_their_label |= own
    others = set().union(*by_label.values()) - by_their_label
    return by_their_label | by_their_look | _holding(others, by_their_label)


def _holding(terms: set[Term], identifiers: set[Term]) -> set[Term]:
    """The terms that hold one of the identifiers, as when a span is mislabelled or too wide."""
    texts = {fold(term.text) for term in identifiers if len(term.text) > 1} - shipped_terms()
    if not texts:
        return set()
    matcher = AhoCorasick(texts)
    return {
        term
        for term in terms
        if fold(term.text) not in shipped_terms()
        and matcher.find_matches_as_indexes(fold(term.text))
    }
