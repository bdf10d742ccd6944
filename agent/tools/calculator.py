"""Arithmetic that cannot run code or run long: every step's result is a number of bounded size."""

import ast
import math
import operator
import re
from typing import Any

from langchain_core.tools import tool
from simpleeval import InvalidExpression, SimpleEval

from ..errors import ToolError

MAX_LENGTH = 500
MAX_DIGITS = 1000
LIMIT = 10**MAX_DIGITS


def _power(base: float, exponent: float) -> Any:
    # Checked first: by the time that Python had the result, it would be too late.
    if abs(base) > 1 and exponent * math.log10(abs(base)) > MAX_DIGITS:
        raise OverflowError
    return base**exponent


def _factorial(number: int) -> int:
    if number > MAX_DIGITS:
        raise OverflowError
    return math.factorial(number)


def _round(number: float, digits: int = 0) -> float:
    if abs(digits) > MAX_DIGITS:
        raise OverflowError
    return round(number, digits) if digits else round(number)


OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FROM_MATH = "sqrt exp log log2 log10 sin cos tan asin acos atan radians degrees floor ceil"
FUNCTIONS = {name: getattr(math, name) for name in _FROM_MATH.split()} | {
    "abs": abs,
    "min": min,
    "max": max,
    "ln": math.log,
    "pow": _power,
    "round": _round,
    "factorial": _factorial,
}
# People mean a power by ^. Replacing the text also gives it a power's precedence.
SPELLINGS = str.maketrans({"^": "**", "×": "*", "÷": "/", "−": "-", "π": "pi"})
_GROUPED_NUMBER = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])")


class _Arithmetic(SimpleEval):  # type: ignore[misc]
    def _eval(self, node: ast.AST) -> Any:
        value = super()._eval(node)
        if type(value) not in (int, float):
            raise ValueError("only real numbers are supported")
        if not abs(value) < LIMIT:
            raise OverflowError
        return value


def evaluate(expression: str) -> int | float:
    if len(expression) > MAX_LENGTH:
        raise ToolError(f"An expression can have {MAX_LENGTH} characters.")
    source = expression.translate(SPELLINGS).strip().rstrip("=")
    # In max(1,200) the comma parts two numbers.
    if not re.search(r"(?:min|max|pow|round|log)\s*\(", source):
        source = _GROUPED_NUMBER.sub(lambda number: number[0].replace(",", ""), source)
    evaluator = _Arithmetic(OPERATORS, FUNCTIONS, {"pi": math.pi, "e": math.e}, allowed_attrs={})
    try:
        result: int | float = evaluator.eval(source, ast.parse(source, mode="eval").body)
        return result
    except ZeroDivisionError:
        cause = "it divides by zero"
    except OverflowError:
        cause = "the result is too large"
    except ValueError as error:
        cause = str(error)
    except (SyntaxError, InvalidExpression, TypeError, RecursionError, MemoryError):
        cause = "use numbers, + - * / ^ %, brackets and functions such as sqrt"
    raise ToolError(f"Cannot calculate {expression}: {cause}.")


@tool
def calculate(expression: str) -> str:
    """Work out an arithmetic expression exactly, such as (2+3)*4, 2^10 or sqrt(2)."""
    return f"{expression} = {evaluate(expression)}"


calculate.metadata = {"fresh_seconds": math.inf}
