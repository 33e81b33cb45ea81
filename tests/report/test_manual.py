from wheelgate.report.manual import rule_list


def test_the_list_of_rules_wraps_and_loses_nothing():
    wrapped = rule_list(80)
    assert max(map(len, wrapped.splitlines())) <= 80
    assert "".join(wrapped.split()) == "".join(rule_list().split())
