"""Import TensorFlow and Keras quietly, set to give the same result for the same seed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec

from assin_sts.errors import AssinError

__all__ = ["keras", "tf"]


@contextmanager
def _silenced() -> Iterator[None]:
    """TensorFlow's start-up messages come from C++, before any log level applies."""
    sys.stderr.flush()
    kept = os.dup(2)
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


if not find_spec("tensorflow"):
    raise AssinError("tensorflow_missing")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ["KERAS_BACKEND"] = "tensorflow"
with _silenced():
    import keras
    import tensorflow as tf

    tf.get_logger().setLevel("ERROR")
    with suppress(RuntimeError):  # the caller's program has started TensorFlow already
        tf.config.threading.set_inter_op_parallelism_threads(1)
    tf.config.experimental.enable_op_determinism()
    tf.constant(0)
