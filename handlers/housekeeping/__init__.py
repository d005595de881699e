"""What it takes to live with the plugin: bounded storage, settings, diagnosis, and moving over.

`schedule` runs `cleanup` when nobody waits. That drops what `limits` and `orphans` choose, packs the stores,
and has `relocation` move them to a new `storeRoot`. `storage` and `preferences` serve the settings page:
`losses` says what a tighter limit would delete, and `exclusions` takes excluded files out of the stores.
`doctor` needs nothing else to work, and `imports` reads what other plugins have left.
"""
