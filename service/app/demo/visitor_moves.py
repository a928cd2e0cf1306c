"""The visitor's moves. Each is made whole, with all that it sends, before the page is shown."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from service.app.demo import actors, history, mailing
from service.app.demo.calling import SandboxCall
from service.app.demo.phones import is_contact
from service.app.demo.progress import Story
from service.app.demo.sandbox import SandboxMessage
from service.app.demo.scenes import JUMPS, SCENES
from service.app.demo.worker import DemoWorker
from service.releases.responders.voice_calls import press_key


@dataclass
class VisitorMoves:
    """There is one clock, so every browser shares one story."""

    worker: DemoWorker
    story: Story
    has_year: bool = False
    call: SandboxCall | None = None

    def live_a_year(self) -> None:
        """Once only, so that a second press while the first is at work adds nothing."""
        with self._move():
            if not self.has_year:
                self.has_year = True
                end = self.worker.installation.clock.now() + history.lead_time(with_year=True)
                self.story = history.live_until(self.worker, end, with_year=True)

    def play(self, scene: str) -> None:
        with self._move():
            self.story = SCENES[scene](self.worker)

    def jump(self, length: str) -> None:
        with self._move():
            self.worker.run_until(JUMPS[length](self.worker.installation))
            self.story = replace(self.story, jumped=True)

    def text(self, phone: str, body: str) -> None:
        installation = self.worker.installation
        with self._move() as before:
            release_id = actors.send_text(installation, phone, body)
            with installation.reading() as tx:
                if not is_contact(tx, phone):
                    self.story = Story("texted", release_id, before, before, phone)

    def email(self, sender: str, subject: str, body: str) -> None:
        installation = self.worker.installation
        with self._move() as before:
            release_id = mailing.send_email(installation, sender, subject, body)
            self.story = Story("emailed", release_id, before, before, sender)

    def reply_to_email(self, item_id: int, body: str) -> None:
        with self._move():
            record_id = mailing.reply_to(self.worker.installation, item_id, body)
            if self.story.name == "emailed" and not self.story.release_id:
                self.story = replace(self.story, release_id=record_id)

    def place_call(self, phone: str) -> None:
        with self._move() as before:
            if self.call and self.call.waits_for:
                self.call.hang_up()
            self.call = SandboxCall(self.worker.installation, phone)
            self.call.start()
            self.story = Story("called", None, before, before, phone)

    def go_on_with_call(self, act: Callable[[SandboxCall], None]) -> None:
        with self._move():
            if self.call and self.call.waits_for:
                act(self.call)
                if self.story.name == "called":
                    self.story = replace(self.story, release_id=self.call.release_id())

    def press_one(self, item_id: int) -> None:
        with self._move(), self.worker.installation.writing() as tx:
            call = tx.session.get_one(SandboxMessage, item_id)
            if call.message_id and not call.spoken_back:
                call.spoken_back = press_key(tx, call.message_id, "1")

    @contextmanager
    def _move(self) -> Iterator[int]:
        with self.worker.turn:
            before = self.worker.bookmark()
            self.story = replace(self.story, new_after=before)
            yield before
            self.worker.tick()
