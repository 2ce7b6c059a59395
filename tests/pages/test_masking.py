import pytest

from medner_spacy.pages.masking import Mask


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("姓名：赵一，头痛", "姓名：●●，头痛"),
        ("身份证11010119900307123X", "身份证" + "●" * 18),
        ("电话１３８１２３４５６７８或010-1234 5678", "电话" + "●" * 11 + "或" + "●" * 13),
        ("住院号0012345。", "住院号●●●●●●●。"),
        ("发 a.b@example.org", "发 " + "●" * 15),
        ("现住河东三条8号，青山县柳树村人", "现住●●●●●●，●●●●●●人"),
        ("王建國头痛", "●●●头痛"),
    ],
)
def test_what_tells_who_someone_is_gets_hidden_at_the_same_length(text, shown):
    assert Mask({("NAME", "王建国"): 1})(text) == shown


@pytest.mark.parametrize(
    "text", ["青霉素800000单位", "1000000IU", "0.1234567", "血小板125000/μL", "心前区痛，不省人事"]
)
def test_amounts_and_clinical_words_stay(text):
    assert Mask({})(text) == text


def test_labels_identify_by_their_role_or_by_their_mentions():
    mentions = [("person", "老张"), ("TEL", "13812345678"), ("主诉", "头痛"), ("DOSE", "120000")]
    assert Mask(dict.fromkeys(mentions, 1)).labels == {"person", "TEL"}


def test_a_mislabelled_name_is_hidden_but_one_false_name_hides_no_finding():
    mentions = {("NAME", "王建国"): 2, ("HERB", "王建国"): 1}
    mask = Mask(mentions | {("NAME", "左下"): 1, ("SYMPTOM", "左下颌发紧"): 9})
    assert [mask.mention("王建国"), mask.mention("左下颌发紧")] == ["●●●", "左下颌发紧"]
    assert mask("左下说", ["左下"]) == "●●说"
