"""Limits on work, counted in steps so that a verdict does not depend on the machine's load."""


class BudgetExhaustedError(Exception):
    """A search used all of its steps."""


class Budget:
    """One step is about one arithmetic operation on small fractions."""

    def __init__(self, step_count: int) -> None:
        self.step_count = step_count

    def consume(self, step_count: int) -> None:
        self.step_count -= step_count
        if self.step_count < 0:
            raise BudgetExhaustedError
