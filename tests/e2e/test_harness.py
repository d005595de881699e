"""The launcher and the scripted model, on hosts without the plugin."""

from tests.browser import show_session
from tests.support.steps import Pause, bash, write


async def test_a_scripted_conversation_runs_survives_a_restart_and_shows_in_the_page(
    new_dsh, model, workspace, open_page
):
    dsh = await new_dsh(plugin=None)
    session = await dsh.new_session(workspace, title="Harness")
    pause = Pause()
    first = await session.start("first", write("a.txt", "A"), pause, bash("cp a.txt b.txt"))
    await pause.reached()
    assert not (workspace / "b.txt").exists()
    steering = await session.steer("also this", write("c.txt", "C"), "All written.")
    pause.release()
    await session.idle()
    assert {path.name: path.read_text() for path in workspace.iterdir()} == {
        "a.txt": "A",
        "b.txt": "A",
        "c.txt": "C",
    }

    await dsh.restart()
    last = await session.send("again")
    assert await session.messages() == {first: "first", steering: "also this", last: "again"}
    assert "All written." in model.last_request(session.id).texts("assistant")
    assert await dsh.archived() == set()

    page = await open_page(dsh)
    await show_session(page, "Harness")
    await page.get_by_text("All written.").first.wait_for()
