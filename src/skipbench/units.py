"""Sizes and times as people read them."""


def size(count: float) -> str:
    unit, name = next((each for each in [(1e12, "TB"), (1e9, "GB")] if count >= each[0]), (1e6, "MB"))
    return f"{count / unit:.1f} {name}"


def duration(seconds: float) -> str:
    units = [(86_400, "days"), (3_600, "h"), (60, "min")]
    unit, name = next((each for each in units if seconds >= 2 * each[0]), (1, "s"))
    return f"{seconds / unit:,.{int(seconds < 10 * unit)}f} {name}"
