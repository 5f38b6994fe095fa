"""The setting `defaults`, which stack files of earlier releases hold."""

import pytest

from tests.support import ROUTER, motor, plan, problems, render, service


@pytest.mark.parametrize("document", [service(prefill={}, router=ROUTER), motor()], ids=["GPU", "Ascend"])
def test_2_changes_nothing(document):
    assert render(document, settings={"defaults": 2}) == render(document)
    assert plan(document, settings={"defaults": 2}).notices == plan(document).notices == []


def test_1_is_refused_with_the_upgrade_step():
    message = problems(service(), settings={"defaults": 1})["defaults"]
    assert "Remove this key" in message
    assert "CHANGELOG.md" in message


@pytest.mark.parametrize("value", [0, 3, "2", True, 2.5])
def test_any_other_value_is_refused(value):
    assert list(problems(service(), settings={"defaults": value})) == ["defaults"]
