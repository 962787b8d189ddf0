from datetime import timedelta

import pytest
from django.utils import timezone

from labels.admin.display import format_due


@pytest.mark.parametrize(("seconds", "words"), [(-5, "now"), (0.9, "now"), (30.9, "in 30 s"), (630, "in 10 minutes")])
def test_the_next_try_is_shown_as_relative_time(seconds, words):
    assert format_due(timezone.now() + timedelta(seconds=seconds)).split() == words.split()
