"""A text in another language than the index's gets a message, and no verdict."""

from pathlib import Path

import pytest

from esa_lucene.index.language import LanguageCheck
from esa_lucene.scoring.page import explanation_view

FRENCH = "Le chat dort sur le canapé."


@pytest.mark.parametrize(
    ("index", "text", "fault"),
    [
        ("en", FRENCH, "seems to be in French, but the index is in English"),
        ("en", "Merci pour votre message", "French"),
        ("en", "La page ne charge pas", "French"),
        ("en", "Necesito renovar mi pasaporte antes del verano", "Spanish"),
        ("en", "猫が寝ている", "Japanese"),
        ("en", "Привет", "but the index is in English"),
        ("es", "The cat sleeps on the sofa.", "in English, but the index is in Spanish"),
    ],
)
def test_another_language_is_named(index, text, fault):
    assert fault in LanguageCheck(index).fault(text)


def test_the_indexs_own_language_passes():
    english = (Path(__file__).parents[1] / "data" / "unrelated.txt").read_text().splitlines()
    others = [
        "Zentrix X-300 launch",
        "2022 Karakalpak protests",
        "café",
        "São Paulo",
        "Stocks tumble amid rate fears",
        "1 2 3",
        "",
    ]
    assert not any(map(LanguageCheck("en").fault, english + others))
    assert not LanguageCheck("fr").fault(FRENCH) and not LanguageCheck("other").fault(FRENCH)
    assert not any(map(LanguageCheck("zh").fault, ["海洋", "猫在沙发上睡觉", "貓在沙發上睡覺"]))


def test_a_menu_of_languages_does_not_decide():
    menu = (
        "العربية Čeština Deutsch Ελληνικά Español Français 한국어 日本語 Polski Русский 中文 " * 6
    )
    page = "Welcome to our shop. We sell bicycles, and we repair those that you bought elsewhere. "
    assert not LanguageCheck("en").fault(menu + 2 * page)
    assert "French" in LanguageCheck("en").fault(f"{FRENCH} " * 100)


def test_there_is_no_verdict(tiny):
    assert tiny.explain("The cat sleeps.", "A tiger hunts deer.").verdict
    why = tiny.explain("The cat sleeps.", FRENCH)
    assert (why.verdict, why.percentile) == (None, None)
    assert "The second text seems to be in French" in explanation_view(why)


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        ["score", FRENCH, "cat"],
        ["explain", FRENCH, "cat"],
        ["concepts", FRENCH],
        ["classify", FRENCH, "--label", "pets=cat", "--label", "travel=train"],
    ],
)
def test_the_commands_say_so_once(tiny_index, run_esa, command):
    done = run_esa(*command, "--index", tiny_index, "--k", 0)
    assert (done.stdout + done.stderr).count("seems to be in French") == 1
