"""The limits that the README states."""

CONFIG_BYTES = 1 << 20
RUNS = 100_000
LOG_BYTES = 2 << 30
