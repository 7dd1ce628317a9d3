from pathlib import PurePosixPath

import pytest

from layers import violations


@pytest.mark.parametrize(
    ("path", "line", "is_allowed"),
    [
        ("src/recipes/summary/hccl_sum.c", '#include "base/table.h"', True),
        ("src/base/table.c", '#include "base/arena.h"', True),
        ("src/base/table.c", "#include <sys/stat.h>", True),
        ("tests/unit/base/table_test.c", '#include "cli/flags.h"', True),
        ("src/base/table.c", '#include "proto/partial.h"', False),
        ("src/profile/db/scan.c", "#  include <recipes/recipe.h>", False),
        ("src/base/table.c", '#include "../cli/flags.h"', False),
        ("src/utils/misc.c", "", False),
    ],
)
def test_includes_point_down(path, line, is_allowed):
    assert len(list(violations(PurePosixPath(path), line))) == (0 if is_allowed else 1)
