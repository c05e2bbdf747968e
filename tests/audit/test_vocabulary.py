import pytest

from failloud.audit.vocabulary import are_yes_or_no, is_complement, is_sentinel

SENTINELS = """4. Other|unknownPlan|N/A|OTROS|sin clasificar|sem informação|NAO INFORMADO
|99 - Autres|2 - Não|non renseigné|Übrige Kosten|k.A.|nicht zugeordnet|n.v.t.|Overige
|altro|Okänd|ukjent|Øvrige|pozostale|Прочее|не указано|DİĞER|diger|その他の商品|其他渠道
|기타|알 수 없음|lain-lain|?"""
ANSWERS = """cancelled|invoice|check|in review|Norway|brother|restaurant|Non-Tech|nota fiscal|annulé
|Rechnung|Andrea|未払い|기탁|отменён|01"""


def each(text):
    return text.replace("\n", "").split("|")


@pytest.mark.parametrize("value", each(SENTINELS))
def test_a_sentinel_is_known_in_any_spelling(value):
    assert is_sentinel(value)


@pytest.mark.parametrize("value", each(ANSWERS))
def test_a_real_answer_is_no_sentinel(value):
    assert not is_sentinel(value)


def test_own_words_are_text_and_not_patterns():
    assert is_sentinel("c++ (tbr)", ("(TBR)",))
    assert not is_sentinel("sale", (".*", "(", ""))


@pytest.mark.parametrize(
    "pair", each("Sim Nao|JA NEIN|evet HAYIR|да нет|はい いいえ|是 否|예 아니오")
)
def test_yes_and_no(pair):
    assert are_yes_or_no(pair.split())
    assert not are_yes_or_no([*pair.split(), "gift"])


@pytest.mark.parametrize(
    ("named", "rest", "expected"),
    [
        ("Paid", "Unpaid", True),
        ("Inactivo", "Activo", True),
        ("EU", "Non-EU", True),
        ("with tax", "without tax", True),
        ("voice", "invoice", False),
        ("count", "discount", False),
        ("line", "online", False),
    ],
)
def test_complements(named, rest, expected):
    assert is_complement(named, rest) == expected
