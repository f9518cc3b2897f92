import pytest

from whoosh_tfidf.cli.arguments import Parser
from whoosh_tfidf.cli.failures import describe
from whoosh_tfidf.errors import InputError


def parsed(*words):
    parser = Parser("search", "", "")
    parser.add_argument("index")
    parser.add_argument("query", nargs="+")
    parser.add_argument("--category")
    parser.add_limit("hits")
    parser.add_json()
    return parser.parse(words)


@pytest.mark.parametrize(
    "word", ["-xzf", "-snake", "-hot", "-nice", "-x1", "-5", "-", "--two words", "\0a", ""]
)
def test_a_word_with_a_minus_is_text_and_may_be_an_options_value(word):
    found = parsed("ix", "tar", word, "--category", word, "last")
    assert (found.index, found.query, found.category) == ("ix", ["tar", word, "last"], word)


def test_options_stand_anywhere_before_two_dashes():
    found = parsed("-n", "3", "ix", "a", "--json", "b", "--category=x=y", "--", "-n", "--help")
    assert (found.limit, found.json, found.category) == (3, True, "x=y")
    assert found.query == ["a", "b", "-n", "--help"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["ix", "a", "--category"], "expected one argument"),
        (["ix", "--category", "--json", "a"], "expected one argument"),
        (["ix", "a", "--nope"], "Unrecognized arguments: --nope"),
        (["ix", "a", "-n", "-1"], "'-1' is not a whole number"),
        ([], "required: index, query"),
    ],
)
def test_wrong_arguments_are_named(words, cause, capsys):
    with pytest.raises(SystemExit, match="2"):
        parsed(*words)
    assert cause in capsys.readouterr().err


def test_a_users_error_is_known_by_its_class_and_not_by_its_wording():
    assert describe(InputError("no full stop")) == "no full stop"
    assert "this is a bug (ValueError: A sentence.)" in describe(ValueError("A sentence."))
