from library.text import compounds, tokenizer


def terms(module, text):
    return [token.term for token in module.tokens(text)]


def test_hyphens_join():
    assert terms(compounds, "Gluten-free, gluten\u2011free or glutenfree: KX-12") == ["glutenfree"] * 3 + ["kx12"]


def test_soft_hyphens_do_not_count():
    assert terms(compounds, "ses\u00adame") == ["sesame"]


def test_other_words_are_as_before():
    text = "Anchovies - and the crème fraîche"
    assert terms(compounds, text) == terms(tokenizer, text)
