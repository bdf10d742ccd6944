"""Draws branches as lanes beside a list of turns, newest at the top, as `git log --graph` does."""

from collections.abc import Collection, Mapping, Sequence

from threadglass import TurnRow

ROW = 54  # pixels; style.css gives each row of the list the same height
LANE = 16
CURRENT, OTHER = "#1a949b", "#8a9799"


def assign_lanes(turns: Sequence[TurnRow], current: Collection[int]) -> dict[int, int]:
    """The current branch has lane 0. Any other takes the first lane that is free."""
    lanes: dict[int, int] = {}
    awaited: dict[int, int | None] = {}  # lane: the parent that its line runs down to
    for turn in turns:
        arriving = sorted(lane for lane, parent in awaited.items() if parent == turn.id)
        for lane in arriving:
            del awaited[lane]
        free = next(lane for lane in range(1, len(awaited) + 2) if lane not in awaited)
        lanes[turn.id] = 0 if turn.id in current else next(iter(arriving), free)
        awaited[lanes[turn.id]] = turn.parent
    return lanes


def tree_picture(
    turns: Sequence[TurnRow], current: Collection[int], steps_shown: Mapping[int, int]
) -> tuple[str, int]:
    """(SVG, its width). Each turn has a row, then one for each of its steps that is shown.
    Lines to turns that are not listed run to one last row."""
    lanes, top, y = assign_lanes(turns, current), {}, ROW // 2
    for turn in turns:
        top[turn.id] = y
        y += ROW * (1 + steps_shown.get(turn.id, 0))
    lines, dots = [], []
    for turn in sorted(turns, key=lambda turn: turn.id in current):  # the current branch on top
        x, start = _x(lanes[turn.id]), top[turn.id]
        to_x, end = (_x(lanes[turn.parent]), top[turn.parent]) if turn.parent in top else (_x(0), y)
        colour, width = (CURRENT, 3) if turn.id in current else (OTHER, 1.5)
        bend = end - ROW // 2
        path = f"M{x} {start}V{bend}C{x} {end} {to_x} {bend} {to_x} {end}"
        lines.append(f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>')
        for row in range(1 + steps_shown.get(turn.id, 0)):
            radius = 3.5 if row else 6
            dots.append(f'<circle cx="{x}" cy="{start + row * ROW}" r="{radius}" fill="{colour}"/>')
    dots.append(f'<rect x="{_x(0) - 5}" y="{y - 2}" width="10" height="4" fill="{CURRENT}"/>')
    width = LANE * (max(lanes.values(), default=0) + 1)
    size = f'width="{width}" height="{y + ROW // 2}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(lines + dots)}</svg>', width


def _x(lane: int) -> int:
    return LANE * lane + LANE // 2
