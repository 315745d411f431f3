"""Which version of the partner is playing. Two builds are one version only if they can be shown to be the same."""

from dataclasses import asdict

from cards_bench.play.journal import Journal
from cards_bench.play.partner import Partner
from cards_bench.storage.dependencies import Dependencies, hash_now
from cards_env import InputError


class Versions:
    """`number` is that of the version now seated, and `files` are the modules and files that it has used so far."""

    def __init__(self, journal: Journal, partner: Partner) -> None:
        self.journal, self.partner = journal, partner
        self._identify()

    def update(self) -> None:
        """Builds the partner anew if it has failed, or if its files have changed."""
        if not self.partner.is_built or self.files.changes(self.files.now()):
            self.partner.build()
            self._is_identified = False
        if not self._is_identified:
            self._identify()

    def note_files(self) -> None:
        """For the files that the partner opens only as it plays."""
        before = asdict(self.files)
        self.files.add(self.partner.files())
        self.files.accept_own_writes(hash_now)
        if (after := asdict(self.files)) != before:
            self.journal.keep_partner_files(self.number, after)

    def _identify(self) -> None:
        built, known = self.partner.files(), self.journal.manifest["partner_versions"]
        for number in range(len(known), 0, -1):
            if known[number - 1] == self.partner.description and (files := self._unchanged_files(number, built)):
                self.number, self.files = number, files
                break
        else:
            self.number, self.files = self.journal.add_partner_version(self.partner.description), built
            self.journal.keep_partner_files(self.number, asdict(built))
        self._is_identified = True

    def _unchanged_files(self, number: int, built: Dependencies) -> Dependencies | None:
        try:
            files = Dependencies(**self.journal.partner_files(number))
        except (InputError, TypeError):  # a list that is missing or damaged proves nothing
            return None
        return None if files.unseen or files.changes(files.now()) or files.changes(built) else files
