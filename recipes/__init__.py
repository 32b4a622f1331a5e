"""How each shipped model is built. The recipes are not in the wheel: run them from a clone."""

from pathlib import Path

DATA = Path(__file__).with_name("data")  # model-written training pairs
