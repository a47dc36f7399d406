import pytest


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="try 100 times as many examples")


@pytest.fixture(scope="session")
def examples(request):
    """For each law and implementation."""
    return 1000 if request.config.getoption("thorough", False) else 10
