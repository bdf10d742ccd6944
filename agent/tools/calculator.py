"""Arithmetic that cannot run code or run long: every step's result is a number of bounded size."""

import ast
import math
import operator
import re
from fractions import Fraction
from typing import Any

from langchain_core.tools import tool
from simpleeval import InvalidExpression, SimpleEval

from ..errors import ToolError

MAX_LENGTH = 500
MAX_DIGITS = 1000
LIMIT = 10**MAX_DIGITS

Number = int | Fraction | float  # decimals are fractions, so that 0.1+0.2 is 0.3


def _power(base: Any, exponent: Any) -> Any:
    # Checked first: by the time that Python had the result, it would be too late.
    if abs(base) > 1 and exponent * math.log10(abs(base)) > MAX_DIGITS:
        raise OverflowError
    digits = math.log10(max(map(abs, base.as_integer_ratio())))
    is_exact = abs(exponent) * digits <= {int: MAX_DIGITS, Fraction: 100}.get(type(base), -1)
    return (Fraction(base) if is_exact else float(base)) ** exponent


def _divide(dividend: Number, divisor: Number) -> Number:
    return dividend * Fraction(1) / divisor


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
    ast.Div: _divide,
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
    "percent": lambda number: _divide(number, 100),
}
# People mean a power by ^. Replacing the text also gives it a power's precedence.
SPELLINGS = str.maketrans({"^": "**", "×": "*", "÷": "/", "−": "-", "π": "pi"})
_GROUPED_NUMBER = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])")

# Percent, and not a remainder: no number follows it. Only in `7 % -3` is a sign part of one.
_PERCENT = re.compile(r"(?<![\w.])(\d*\.?\d+)(?!\s+%\s+[-+][\w(.])\s*%(?!\s*[\w(.])")


class _Arithmetic(SimpleEval):  # type: ignore[misc]
    def _eval(self, node: ast.AST) -> Any:
        match node:
            case ast.BinOp(ast.Constant(1), ast.Add() | ast.Sub()):
                pass  # 1 + 5% is the same, whatever the percentage is of
            case ast.BinOp(a, ast.Add() | ast.Sub(), b) if _is_percent(a) != _is_percent(b):
                raise ValueError("say what the percentage is of, as in 100 - 100*15%")
        value = super()._eval(node)
        if type(value) not in (int, Fraction, float):
            raise ValueError("only real numbers are supported")
        if not abs(value) < LIMIT:
            raise OverflowError
        if isinstance(node, ast.Constant) and abs(value) < 1e16:  # 6e23 reads better as it is
            value = Fraction(repr(value))
        if isinstance(value, Fraction) and not 1 < value.denominator < LIMIT:
            return int(value) if value.denominator == 1 else float(value)
        return value


def _is_percent(node: ast.AST) -> bool:
    match node:
        case ast.BinOp(left, ast.Add() | ast.Sub(), right):
            return _is_percent(left) and _is_percent(right)
        case ast.UnaryOp(_, operand):
            return _is_percent(operand)
    return isinstance(node, ast.Call) and ast.unparse(node.func) == "percent"


def evaluate(expression: str) -> int | float:
    if len(expression) > MAX_LENGTH:
        raise ToolError(f"An expression can have {MAX_LENGTH} characters.")
    source = expression.translate(SPELLINGS).strip().rstrip("=")
    # In max(1,200) the comma parts two numbers.
    if not re.search(r"(?:min|max|pow|round|log)\s*\(", source):
        source = _GROUPED_NUMBER.sub(lambda number: number[0].replace(",", ""), source)
    source = _PERCENT.sub(r"percent(\1)", re.sub(r"%\s*of\b", "% *", source.replace("math.", "")))
    if re.search(r"\)\s*%\s*[-+]", source):
        raise ToolError(f"Cannot calculate {expression}: for a percentage, write /100 there.")
    evaluator = _Arithmetic(OPERATORS, FUNCTIONS, {"pi": math.pi, "e": math.e}, allowed_attrs={})
    try:
        result: Number = evaluator.eval(source, ast.parse(source, mode="eval").body)
        return float(result) if isinstance(result, Fraction) else result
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
