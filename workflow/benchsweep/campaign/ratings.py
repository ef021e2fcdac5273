"""What is published about a device, for results whose own site does not say."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rating:
    bandwidth_gb_s: float | None = None
    watts: float | None = None
    price: tuple[float, str] | None = None  # with its unit, such as USD or EUR/h
