"""The timer of `truepeak.measure`, on a model of a host that races a GPU. The scripted driver has no such race."""

import statistics

import pytest

from truepeak import _timer

US = 1e-6


class Race:
    """Stands for the timed stream. Each thing that is queued starts once the host has sent it and the GPU is free."""

    EVENT_SECONDS, FLUSH_SECONDS, CALL_SECONDS = 1 * US, 90 * US, 3 * US

    def __init__(self):
        self.host = self.gpu = self.other_stream = self.held = 0.0
        self.cached = False

    def queue(self, seconds, launch=CALL_SECONDS):
        self.host += launch
        self.gpu = max(self.gpu, self.host) + seconds
        return self.gpu

    def kernel(self, seconds, launch=10 * US, from_memory=None):
        self.queue(seconds if self.cached else from_memory or seconds, launch)
        self.cached = True

    def kernel_aside(self, seconds):
        self.host += 10 * US
        self.other_stream = max(self.other_stream, self.host) + seconds

    def hold(self, seconds):
        self.held += seconds
        self.queue(seconds)

    def empty_the_cache(self):
        self.cached = False
        self.queue(self.FLUSH_SECONDS)

    def mark(self):
        return self.queue(self.EVENT_SECONDS)

    def has_reached(self, mark):
        return mark <= self.host

    def seconds_between(self, start, stop):
        self.host = max(self.host, stop)
        return stop - start

    def wait_for_every_stream(self):
        self.host = max(self.host, self.gpu, self.other_stream) + self.CALL_SECONDS


@pytest.fixture
def race(monkeypatch):
    race = Race()
    monkeypatch.setattr(_timer, "perf_counter", lambda: race.host)
    return race


def timing(race, function, cold):
    timer = _timer.Timer(function, race)
    assert (timer.sees_work(), timer.misses_work()) == (True, False)
    return timer.time(cold=cold, warmup=0.025, duration=0.1)


@pytest.mark.parametrize("cold", [False, True])
@pytest.mark.parametrize("launch", [5 * US, 40 * US, 300 * US, 20_000 * US])
def test_no_sample_holds_the_hosts_time(race, cold, launch):
    result = timing(race, lambda: race.kernel(2 * US, launch), cold)
    assert not result.includes_host
    assert 2 * US <= min(result.samples) <= max(result.samples) <= 2.001 * US + race.EVENT_SECONDS


@pytest.mark.parametrize(("cold", "seconds"), [(False, 4 * US + Race.EVENT_SECONDS / 32), (True, 11 * US)])
def test_only_a_cold_cache_is_emptied_and_a_warm_row_shares_its_events(race, cold, seconds):
    result = timing(race, lambda: race.kernel(4 * US, from_memory=10 * US), cold)
    assert statistics.median(result.samples) == pytest.approx(seconds)


def test_a_long_kernel_keeps_the_gpu_loaded_for_the_whole_duration(race):
    result = timing(race, lambda: race.kernel(1500 * US), cold=True)
    assert len(result.samples) == pytest.approx(0.1 / 1600 / US, rel=0.05)
    assert race.held < 0.02 * race.gpu


def test_a_callable_that_waits_for_the_gpu_is_marked(race):
    def waiting():
        race.kernel(100 * US)
        race.wait_for_every_stream()
        race.kernel(100 * US, launch=50 * US)

    result = timing(race, waiting, cold=False)
    assert result.includes_host
    assert statistics.median(result.samples) > 250 * US


def test_a_hiccup_of_the_host_spoils_no_sample(race):
    launches = iter([10 * US] * 500 + [50_000 * US] + [10 * US] * 100_000)
    assert max(timing(race, lambda: race.kernel(2 * US, next(launches)), cold=False).samples) < 2.1 * US


@pytest.mark.parametrize("waits", [False, True])
def test_work_that_is_all_on_another_stream_is_not_seen(race, waits):
    def aside():
        race.kernel_aside(500 * US)
        if waits:  # as with JAX's block_until_ready
            race.host = race.other_stream

    assert not _timer.Timer(aside, race).sees_work()


@pytest.mark.parametrize(("aside", "missed"), [(50 * US, False), (150 * US, True)])
def test_work_that_outlasts_the_timed_stream_is_noticed(race, aside, missed):
    timer = _timer.Timer(lambda: (race.kernel(100 * US), race.kernel_aside(aside)), race)
    assert (timer.sees_work(), timer.misses_work()) == (True, missed)
