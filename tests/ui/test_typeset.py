from core.ui.formats import typeset


def test_negative_numbers_get_a_minus_sign():
    assert typeset("-1 is -2.5 (-3 to 4)") == "~1 is ~2.5 (~3 to 4)".replace("~", "\N{MINUS SIGN}")


def test_names_and_compounds_keep_their_hyphens():
    sentence = "gpt-4 on 1.6-rc2 breaks a 10-point limit - on a 1-5 scale"
    assert typeset(sentence) == sentence
