"""Spends a second in count(), which till() calls."""
import time


def count(n):
    return sum([i * 31 % 7 for i in range(n)])


def till():
    end = time.time() + 1
    while time.time() < end:
        count(10000)


till()
