import logging
import os
import platform
import sys
from functools import partial

import pytest
from jobs import faults

from biodivbert.core import isolation
from biodivbert.core.cores import usable_cores
from biodivbert.core.errors import BiodivbertError, UsageError
from biodivbert.core.pools import accept, open_pool


def test_results_keep_their_order_and_only_a_few_calls_wait():
    asked = []

    def calls():
        for number in range(200):
            asked.append(number)
            yield partial(pow, number, 2)

    with open_pool(2) as pool:
        for number, square in enumerate(pool.results(calls())):
            assert square == number**2 and len(asked) <= number + 32
    assert len(asked) == 200


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other C libraries hand memory back by their own rules")
def test_a_worker_hands_back_what_a_large_call_needed():
    with open_pool(1) as pool:
        peak, after = pool.results([faults.leave_holes_in_the_heap, faults.resident_size])
    assert after < peak - 80e6


def test_a_crash_or_a_hang_costs_one_call():
    with open_pool(2) as pool:
        tasks = [pool.submit(faults.crash), pool.submit(faults.hang, 0.5), pool.submit(partial(pow, 3, 2))]
        crashed, hung, fine = (task.wait() for task in tasks)
    assert "crashed" in crashed.crash and not crashed.timed_out
    assert "after 0.5 s" in hung.crash and hung.timed_out
    assert fine.value == 9


def test_a_call_that_must_succeed_names_its_failure():
    with open_pool(1) as pool, pytest.raises(BiodivbertError, match=r"failed twice.*ZeroDivisionError"):
        list(pool.results([partial(divmod, 1, 0)]))


def test_a_worker_has_one_thread_and_its_notes_and_errors_arrive(caplog, tmp_path, monkeypatch):
    monkeypatch.setenv("BIODIVBERT_CORES", "7")
    with open_pool(1) as pool:
        assert list(pool.results([usable_cores, partial(print, "noise", flush=True)])) == [1, None]
        accept(pool.submit(partial(logging.getLogger("biodivbert.documents").warning, "skipped %s", "100%")).wait())
        with pytest.raises(FileNotFoundError):
            accept(pool.submit((tmp_path / "gone").read_bytes).wait())
    assert caplog.messages == ["skipped 100%"] and usable_cores() == 7


def test_a_worker_is_kept_until_it_has_worked_long(monkeypatch):
    with open_pool(1) as pool:
        assert len(set(pool.results([os.getpid] * 3))) == 1
        monkeypatch.setattr(isolation, "_WORKING_SECONDS", 0)
        assert len(set(pool.results([os.getpid] * 2))) == 2


def test_a_worker_imports_nothing_from_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "queue.py").write_text("raise SystemExit(3)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    with open_pool(1) as pool:
        assert list(pool.results([partial(pow, 3, 2)])) == [9]


def test_closing_does_not_wait_for_a_call():
    with open_pool(1) as pool:
        list(pool.results([os.getpid]))
        task = pool.submit(faults.hang)
    assert task.is_done()


@pytest.mark.parametrize(("workers", "scheduler"), [(0, None), (2, "tcp://127.0.0.1:1")])
def test_impossible_pools_are_refused(workers, scheduler):
    with pytest.raises(UsageError, match="workers"):
        open_pool(workers, scheduler)


def test_a_cluster_without_its_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.delitem(sys.modules, "biodivbert.core.cluster", raising=False)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UsageError, match=r"\.\[dask\]"):
        open_pool(scheduler="tcp://127.0.0.1:1")


def test_only_a_pool_that_has_every_core_lends_them_to_one_worker(monkeypatch):
    monkeypatch.setenv("BIODIVBERT_CORES", "3")
    for workers, threads in ((None, 3), (3, 1)):
        with open_pool(workers) as pool:
            assert list(pool.results([usable_cores])) == [threads]
