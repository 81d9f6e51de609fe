"""pip clones the last commit and compiles all of it, which takes as long as a first `make`."""

import shutil

import pytest
from installation import Checks, Installation


@pytest.fixture(scope="module")
def installed(pytestconfig, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("from-git")
    yield Installation(prefix, f"git+{pytestconfig.rootpath.as_uri()}")
    shutil.rmtree(prefix)


class TestFromGit(Checks):
    pass
