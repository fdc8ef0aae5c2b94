from library.text.tokenizer import fold


def test_letters_that_are_not_accents():
    assert [fold(word) for word in ("Smørrebrød", "Æbleskiver", "gołąbki")] == ["smorrebrod", "aebleskiver", "golabki"]
