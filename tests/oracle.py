"""What a restore should leave, worked out from two listings of a folder, with none of the product's code.

It knows only the few rules that the property test uses.
"""

import stat

MAX_FILE_BYTES = 200
IGNORE_RULES = [b"", b"*.log\n", b"build/\n", b"*.log\r\nbuild/\r\n"]


def above(path):
    parts = path.split(b"/")
    return [b"/".join(parts[:count]) for count in range(1, len(parts))]


def related(one, other):
    return one == other or one in above(other) or other in above(one)


def is_folder(entry):
    return entry is not None and stat.S_ISDIR(entry[0])


def is_ignored(state, path):
    rules, name = state.get(b".gitignore", (0, b""))[1], path.rpartition(b"/")[2]
    return (b"*.log" in rules and name.endswith(b".log")) or (
        b"build/" in rules and name == b"build" and is_folder(state.get(path))
    )


def is_untouchable(state, path):
    def itself(step):
        mode, content = state.get(step, (0, None))
        name = step.rpartition(b"/")[2]
        return mode and (name == b".git" or stat.S_ISFIFO(mode) or len(content or b"") > MAX_FILE_BYTES)

    return any(map(itself, [*above(path), path]))


def is_on_ignored_way(state, path):
    return any(is_ignored(state, step) for step in [*above(path), path])


def in_build_output(state, path):
    def itself(step):
        name = step.rpartition(b"/")[2]
        return is_folder(state.get(step)) and (
            name == b"node_modules" or (name == b"build" and is_ignored(state, step))
        )

    return any(map(itself, [*above(path), path]))


def is_stored(state, path):
    return path in state and not is_untouchable(state, path) and not in_build_output(state, path)


def ignored_changes(present, target):
    """Ignored files that are there and differ. Whether they go back depends on when they changed."""
    return {
        path
        for path, entry in present.items()
        if entry != target.get(path) and is_on_ignored_way(target if path in target else present, path)
    }


def restored(present, target, sparing=()):
    def is_free(path):
        if path in sparing or is_untouchable(present, path) or is_untouchable(target, path):
            return False
        return not in_build_output(target, path) and (path in target or not in_build_output(present, path))

    result = dict(present)
    for path in sorted(present, reverse=True):
        goes = path not in target or is_folder(present[path]) != is_folder(target[path])
        if goes and is_free(path) and not any(path in above(other) for other in result):
            del result[path]
    for path in sorted(target):
        has_place = all(is_folder(result.get(folder)) for folder in above(path))
        if (
            is_free(path)
            and has_place
            and is_folder(result.get(path, target[path])) == is_folder(target[path])
        ):
            result[path] = target[path]
    return result
