"""Sentences for people, in a form that the client can translate."""

import msgspec

from dsh_takeback.adapters.system.locations import plain_text


class _Nesting(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Apart, so that a subclass of `Notice` can add fields without defaults."""

    causes: "dict[str, Notice]" = {}
    """The values that are notices themselves, so that they can be translated too."""


class Notice(_Nesting, frozen=True):
    """An error, a warning or a problem. `message` is `template` filled with `values`."""

    code: str
    message: str
    template: str
    values: dict[str, str]


def notice(code: str, template: str, /, **values: object) -> Notice:
    """`template` must be a literal: it is the key of the client's translations.

    A value that is a notice, or an error that has one, is kept in `causes` as well.
    """
    given = {name: getattr(value, "notice", value) for name, value in values.items()}
    causes = {name: value for name, value in given.items() if isinstance(value, Notice)}
    given |= {name: cause.message for name, cause in causes.items()}
    texts = {
        name: plain_text(str(value)).encode(errors="backslashreplace").decode()
        for name, value in given.items()
    }
    return Notice(code, template.format_map(texts), template, texts, causes=causes)


class HostError(Exception):
    """A host call failed. `code` is one of the API's error codes, such as `not-found`."""

    def __init__(self, code: str, template: str, /, **values: object) -> None:
        self.notice = notice(code, template, **values)
        super().__init__(self.notice.message)


class HostGone(HostError):
    """How far the call got is not known."""
