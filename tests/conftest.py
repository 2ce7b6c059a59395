import pytest


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory):
    from tests.tiny_transformers import write_checkpoint

    return {
        kind: write_checkpoint(tmp_path_factory.mktemp(kind), kind) for kind in ("bert", "albert")
    }
