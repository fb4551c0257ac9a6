import numpy as np
import pytest

from leadline.formats.signatures import is_all, is_gsf, is_jsf, is_kmall, is_xtf
from tests.formats.sonar_files import all_position, line

TESTS = {"gsf": is_gsf, "all": is_all, "kmall": is_kmall}


def matches(head):
    return [kind for kind, test in TESTS.items() if test(head[:4096])]


@pytest.mark.parametrize("kind", TESTS)
def test_each_format_matches_itself_alone(kind):
    start, pings = line(kind)
    assert matches(b"".join(start + pings)) == [kind]


def test_big_endian_all():
    assert matches(all_position(0, order=">")) == ["all"]


def test_other_files_match_nothing():
    noise = np.random.default_rng(1)
    heads = [b"", bytes(4096), b"# from GSF-v03.09 #MRZ\n1 2 3\n", *(noise.bytes(4096) for _ in range(300))]
    assert not any(matches(head) for head in heads)


def test_a_kongsberg_length_does_not_pass_for_the_mark_of_xtf_or_jsf():
    for length in b"\x7b\x01\0\0", b"\x01\x16\0\0":
        head = length + b"\x02P" + bytes(6) + b"\0\0\x01\0" + bytes(4080)
        assert not is_xtf(head) and not is_jsf(head)
