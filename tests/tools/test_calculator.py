import pytest
from hypothesis import given
from hypothesis import strategies as st

from threadglass import ToolError
from threadglass.agent.tools.calculator import evaluate


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("2+2*1.4/23-34", -31.878260869565217),
        ("4534*21345", 96778230),
        ("2^10", 1024),
        ("2*3^2+1", 19),
        ("1.05**360", 1.05**360),
        ("1,234,567 × 2 =", 2469134),
        ("max(1,200)", 200),
        ("sqrt(16) − factorial(3)", -2),
        ("round(pi, 2)", 3.14),
        ("200 * 10% - 5", 15),
        ("15% of 80 + (5% + 20%) * 4", 13),
        ("10%3 + 10 % 4 + 7 % -4", 2),
        ("0.1+0.2", 0.3),
        ("0.00001*3", 0.00003),
        ("1000*(1+5%)^2", 1102.5),
        ("1.0001 - 1", 0.0001),
        ("floor(0.3/0.1) + 1.1^2", 4.21),
        ("math.sqrt(4) * math.pi/pi", 2),
        ("2^-2 + 4^0.5", 2.25),
    ],
)
def test_answers(expression, value):
    assert evaluate(expression) == value


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("(((9**64)**64)**64)**64", "too large"),
        ("9**9**9", "too large"),
        ("10**999*10**999", "too large"),
        ("1e308*10", "too large"),
        ("factorial(10**9)", "too large"),
        ("round(5, -10**9)", "too large"),
        ("1/0", "divides by zero"),
        ("100 - 15% + 3", "what the percentage is of"),
        ("100 + -15%", "what the percentage is of"),
        ("(5+5)% - 1", "write /100"),
        ("1.0000001^(10^12)", "too large"),
        ("(-1)**0.5", "real numbers"),
        ("'a'*10**9", "real numbers"),
        ("__import__('os')", "use numbers"),
        ("(1).__class__", "use numbers"),
        ("1,5+1", "use numbers"),
        ("1; 2", "use numbers"),
        ("1+" * 999, "500 characters"),
        ("-" * 499 + "1", "use numbers"),
    ],
)
def test_refusals(expression, cause):
    with pytest.raises(ToolError, match=cause):
        evaluate(expression)


@given(st.lists(st.sampled_from([*"0129+-*/^%().,e ", "**", "99", "sqrt(", "pow(", "[", "x"])))
def test_anything_gives_a_number_or_a_reason(pieces):
    try:
        assert type(evaluate("".join(pieces))) in (int, float)
    except ToolError as error:
        assert "calculate" in str(error) or "characters" in str(error)
