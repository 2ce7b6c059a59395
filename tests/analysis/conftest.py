from tests.tagging.conftest import medner, models  # noqa: F401
