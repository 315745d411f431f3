import pytest


@pytest.fixture
def tiger():
    """Kaelbling, Littman and Cassandra's tiger problem, whose optimal value is 19.3714."""
    return """\
discount: 0.95
values: reward
states: left right
actions: listen open-left open-right
observations: growl-left growl-right
T: listen identity
T: open-left uniform
T: open-right uniform
O: * uniform
O: listen
0.85 0.15
0.15 0.85
R: * : * : * : * 10
R: listen : * : * : * -1
R: open-left : left : * : * -100
R: open-right : right : * : * -100
"""
