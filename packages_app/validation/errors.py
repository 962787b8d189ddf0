"""The error for input that breaks a rule."""


class Invalid(Exception):
    """`problems` maps a field, such as `recipient.postal_code`, to what is wrong with it."""

    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__(" ".join(f"{field}: {message}" for field, message in problems.items()))
        self.problems = problems
