import pytest

from threadglass import check_isolation

from .twins import TWINS

# The rest are variations on these.
USUAL = {
    "summary_in_a_module",
    "one_namespace_after_an_interrupt",
    "answers_cached_without_a_model",
    "shared_client_in_an_async_node",
    "misspelt_user_key",
    "namespace_without_the_tenant",
}


@pytest.mark.parametrize(
    "name",
    [name if name in USUAL else pytest.param(name, marks=pytest.mark.slow) for name in TWINS],
)
def test_a_leak_fails_with_its_cause_and_its_twin_passes(name):
    make, words = TWINS[name]
    leaky = check_isolation(make(sound=False))
    assert (leaky.exit_code, bool(leaky.leaks)) == (1, True)
    assert [word for word in words if word not in str(leaky)] == []
    assert check_isolation(make(sound=True)).passed
