"""These tests use what scripts/package left in build/dist. `scripts/package --test` runs them."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from installed import unpack
from packager.target import TARGETS

ARCHITECTURES = os.environ.get("MSPROF_CLUSTER_ARCHITECTURES", " ".join(TARGETS)).split()


def _open_to_all():
    """pytest's own folders are closed to other users."""
    folder = Path(tempfile.mkdtemp(prefix="packages-"))
    folder.chmod(0o777)
    yield folder
    shutil.rmtree(folder)


folder = pytest.fixture(_open_to_all, name="folder")
lasting_folder = pytest.fixture(_open_to_all, name="lasting_folder", scope="session")


@pytest.fixture(scope="session", params=ARCHITECTURES)
def target(request):
    return TARGETS[request.param]


@pytest.fixture(scope="session")
def tarball(target, lasting_folder):
    """The tarball's tree, unpacked by an unprivileged user and then moved."""
    return unpack(target, lasting_folder)
