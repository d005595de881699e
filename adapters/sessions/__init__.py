"""Sessions as a whole, for the trash and housekeeping: where they lie, and how they are hidden and removed.

`protocol` is what handlers see. `on_disk` fulfils it from the disk alone, with `layout`, `records`,
`writers` and `removal`; `live` adds the host calls of `index.js`.
"""
