import numpy as np  # noqa: F401  It loads the library that is limited.
from threadpoolctl import ThreadpoolController

from beepy.threads import quiet_blas


def test_calls_that_overlap_leave_the_users_threads_as_they_were():
    blas = ThreadpoolController().select(user_api="blas")

    def threads():
        return min(each["num_threads"] for each in blas.info())

    with blas.limit(limits=2):
        first, second = quiet_blas(), quiet_blas()
        first.__enter__()
        second.__enter__()
        assert threads() == 1
        first.__exit__(None, None, None)
        second.__exit__(None, None, None)
        assert threads() == 2
