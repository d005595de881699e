"""What differs between operating systems. The rest of the code asks here, and is the same on all of them.

`locations` spells paths, `statuses` reads files, `changes` renames and removes them, `file_systems` says what
they lie on, and `programs` finds, starts and ends other programs. `windows` has the calls that Python lacks.
"""
