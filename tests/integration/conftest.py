from tests.plot.conftest import close_figures

__all__ = ["close_figures"]
