from leadline.survey.runs import runs
from tests.planted import BEAMS, line


def test_a_block_sees_the_pings_beside_it_but_not_another_line():
    one, other = line("one")[0], line("other")[0]
    cut = 100 * BEAMS
    blocks = [(("one", 0), one[:cut]), (("one", 1), one[cut:]), (("other", 0), other)]
    seen = [run.with_halo() for run in runs(blocks, 5)]
    assert [(pings.ping[0], pings.ping[-1]) for pings, _ in seen] == [(0, 104), (95, 239), (0, 239)]
    assert [(pings[core].ping[0], pings[core].ping[-1]) for pings, core in seen] == [
        (0, 99),
        (100, 239),
        (0, 239),
    ]
    assert all(pings.in_ping_order for pings, _ in seen)
