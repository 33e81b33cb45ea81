from tests.support.comparing import compared
from tests.support.wheels import WheelSpec
from wheelgate.analysis.api.mentions import mentions_in


def test_searching_and_the_index_that_replaces_it_find_whole_words_outside_tests(tmp_path):
    files = {f"pkg/m{n}.py": f"word{n} = word{n + 1}.é{n}" for n in range(100)}
    wheel = WheelSpec(files | {"tests/test_a.py": "word1, word99"}).write(tmp_path)

    with compared(wheel, wheel) as comparison:
        mentions = mentions_in(comparison.new)
        for n in range(1, 100):
            assert mentions.of(f"word{n}") == {f"pkg/m{n - 1}.py", f"pkg/m{n}.py"}
            assert mentions.of(f"é{n}") == {f"pkg/m{n}.py"}
            assert mentions.of(f"ord{n}") == set()
