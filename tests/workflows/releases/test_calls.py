import pytest

from workflows.releases.calls import caller_number, confidence_of, is_clear


@pytest.mark.parametrize(
    "given",
    [
        *("", "anonymous", "Restricted", "client:pat", "sip:9785550150@pbx.example"),
        *("+266696687", "+7378742833", "+2562533", "+8656696", "+86282452253"),
    ],
)
def test_a_withheld_number_is_no_number(given):
    assert caller_number(given) == ""


@pytest.mark.parametrize("given", ["+19785550150", "9785550150", "19785550150"])
def test_a_number_is_read_as_twilio_gives_it_or_as_it_is_keyed_in(given):
    assert caller_number(given) == "+19785550150"


@pytest.mark.parametrize(
    ("figure", "expected"),
    [("0.5", True), ("0.49", False), ("0", False), ("", True), ("NaN", True)],
)
def test_only_a_low_figure_counts_against_words(figure, expected):
    assert is_clear("diesel", confidence_of(figure)) is expected
    assert not is_clear("", confidence_of(figure))
