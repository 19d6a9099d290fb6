from tests.outside.libraries import gallery  # noqa: F401
from tests.recorder.conftest import hand  # noqa: F401
