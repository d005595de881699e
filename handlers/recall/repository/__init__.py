"""The git side of a recall: `rows` says what differs, `plan` what goes back, and `writer` does it."""
