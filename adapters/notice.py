"""Sentences for people, in a form that the client can translate."""

import msgspec


class Notice(msgspec.Struct, frozen=True):
    """An error, a warning or a problem. `message` is `template` filled with `values`."""

    code: str
    message: str
    template: str
    values: dict[str, str]


def notice(code: str, template: str, /, **values: object) -> Notice:
    """`template` must be a literal: it is the key of the client's translations."""
    texts = {name: str(value).encode(errors="backslashreplace").decode() for name, value in values.items()}
    return Notice(code, template.format_map(texts), template, texts)


class HostError(Exception):
    """A host call failed. `code` is one of the API's error codes, such as `not-found`."""

    def __init__(self, code: str, template: str, /, **values: object) -> None:
        self.notice = notice(code, template, **values)
        super().__init__(self.notice.message)
