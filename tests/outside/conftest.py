from tests.recorder.conftest import hand  # noqa: F401
