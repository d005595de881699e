from tests.engine import open_engine
from tests.folders import write_files


async def test_two_homes_with_one_store_root_do_not_clean_up_each_others_checkpoints(tmp_path, workspace):
    shared = str(tmp_path / "disk")
    async with (
        open_engine(tmp_path / "one", workspace, storeRoot=shared) as one,
        open_engine(tmp_path / "two", workspace, storeRoot=shared) as two,
    ):
        await one.snapshot()
        await two.snapshot()
        write_files(workspace, {"a": "kept"})
        checkpoint = await one.snapshot()
        write_files(workspace, {"a": "later"})
        await two.compact()
        await one.restore(checkpoint)
    assert (workspace / "a").read_text() == "kept"
