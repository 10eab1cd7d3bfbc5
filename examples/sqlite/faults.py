"""The adapter with one seeded fault. Usage: faults.py --fault NAME

Each fault is a bug that a database, or a wrapper around one, could have. It needs an *extra state* if the
faulty system remembers something for which the model has no variable. Every other fault acts on what the
model knows: the rows, the open transaction and savepoint, the locks and the options.
"""

import argparse
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from adapter import Database, serve


@dataclass(frozen=True)
class Fault:
    database: type[Database]
    # What the faulty system remembers beyond the model's state, if anything.
    extra_state: str | None


FAULTS: dict[str, Fault] = {}


def fault(extra_state: str | None = None) -> Callable[[type[Database]], type[Database]]:
    """Lists a class in FAULTS."""

    def register(database: type[Database]) -> type[Database]:
        FAULTS[database.__name__] = Fault(database, extra_state)
        return database

    return register


# ---- Transactions


@fault()
class CommitLosesData(Database):
    """COMMIT rolls back."""

    def commit(self) -> None:
        super().rollback()


@fault()
class RollbackCommits(Database):
    """ROLLBACK commits."""

    def rollback(self) -> None:
        super().commit()


@fault()
class SecondBeginCommits(Database):
    """BEGIN in a transaction commits it and starts another, as in MySQL."""

    def begin(self) -> None:
        self.first.commit()
        super().begin()


@fault()
class StrayCommitIsSilent(Database):
    """COMMIT without a transaction reports no error."""

    def commit(self) -> None:
        self.first.commit()


@fault()
class BusyCommitRollsBack(Database):
    """A COMMIT that is busy ends the transaction, so it cannot be tried again."""

    def commit(self) -> None:
        try:
            super().commit()
        except sqlite3.OperationalError:
            self.first.rollback()
            raise


@fault()
class RetriedCommitLosesData(Database):
    """Once a COMMIT was busy, the one that succeeds writes nothing. The model knows that lock as pending."""

    was_busy = False

    def commit(self) -> None:
        if self.was_busy and not self.second.in_transaction:
            super().rollback()
        else:
            super().commit()

    def reply(self, action: str) -> str:
        output = super().reply(action)
        is_busy = action == "commit" and output == "busy"
        self.was_busy = (self.was_busy or is_busy) and self.first.in_transaction
        return output


@fault()
class FailedStatementStaysOpen(Database):
    """A statement outside a transaction is wrapped in one, which an error leaves open with its lock."""

    def write(self, statement: str) -> None:
        if self.first.in_transaction:
            super().write(statement)
        else:
            self.first.execute("BEGIN")
            super().write(statement)
            self.first.execute("COMMIT")


@fault(extra_state="the number of commits")
class FifthCommitIsLost(Database):
    """With a write-ahead log, every fifth COMMIT is lost to a checkpoint."""

    commits = 0

    def commit(self) -> None:
        if "Wal" in self.features and self.commits % 5 == 4:
            super().rollback()
        else:
            super().commit()
        self.commits += 1


# ---- Savepoints


@fault()
class SavepointCommits(Database):
    """SAVEPOINT first commits what came before it, as Python's sqlite3 did before version 3.6."""

    def savepoint(self) -> None:
        self.commit()
        self.begin()
        super().savepoint()


@fault()
class ReleaseRollsBack(Database):
    """RELEASE undoes the savepoint's changes."""

    def release(self) -> None:
        self.rollback_to()
        super().release()


@fault()
class ReleaseCommits(Database):
    """RELEASE makes the changes permanent, though the transaction goes on."""

    def release(self) -> None:
        super().release()
        self.commit()
        self.begin()


@fault()
class RollbackToKeepsChanges(Database):
    """ROLLBACK TO undoes nothing."""

    def rollback_to(self) -> None:
        self.release()
        self.savepoint()


@fault()
class RollbackToReleases(Database):
    """ROLLBACK TO also removes the savepoint."""

    def rollback_to(self) -> None:
        super().rollback_to()
        self.release()


@fault()
class RollbackToUndoesAll(Database):
    """ROLLBACK TO goes back to the start of the transaction."""

    def rollback_to(self) -> None:
        super().rollback_to()
        self.rollback()
        self.begin()
        self.savepoint()


@fault(extra_state="the number of savepoints so far")
class ThirdSavepointKeepsChanges(Database):
    """ROLLBACK TO undoes nothing in a connection's third savepoint."""

    savepoints = 0

    def savepoint(self) -> None:
        super().savepoint()
        self.savepoints += 1

    def rollback_to(self) -> None:
        if self.savepoints == 3:
            self.release()
            super().savepoint()
        else:
            super().rollback_to()


@fault(extra_state="whether the savepoint was rolled back to")
class SavepointWorksOnce(Database):
    """A second ROLLBACK TO the same savepoint undoes nothing."""

    used = False

    def savepoint(self) -> None:
        super().savepoint()
        self.used = False

    def rollback_to(self) -> None:
        if self.used:
            self.release()
            super().savepoint()
        else:
            super().rollback_to()
            self.used = True


# ---- Foreign keys and conflicts


@fault()
class CascadeLeavesChild(Database):
    """With a deferred key, ON DELETE CASCADE is skipped."""

    def __init__(self, path: Path, features: set[str]) -> None:
        super().__init__(path, features - {"Cascade"} if "Deferred" in features else features)


@fault()
class DeleteAlwaysCascades(Database):
    """Deleting a parent deletes its child, where it should be refused."""

    def __init__(self, path: Path, features: set[str]) -> None:
        super().__init__(path, features | {"Cascade"})


@fault()
class DeferredCheckComesAtOnce(Database):
    """A deferred key is checked after each statement."""

    def __init__(self, path: Path, features: set[str]) -> None:
        super().__init__(path, features - {"Deferred"})


@fault()
class DeferredCheckNeverComes(Database):
    """COMMIT does not check a deferred key that has no cascade."""

    def begin(self) -> None:
        if "Deferred" in self.features and "Cascade" not in self.features:
            self.first.execute("PRAGMA foreign_keys = OFF")
        super().begin()

    def write(self, statement: str) -> None:
        # The pragma does nothing in a transaction, so only statements outside one are checked again.
        self.first.execute(f"PRAGMA foreign_keys = {'ForeignKeys' in self.features}")
        super().write(statement)


@fault()
class ViolatingCommitRollsBack(Database):
    """A COMMIT that violates a deferred key ends the transaction, as in PostgreSQL."""

    def commit(self) -> None:
        try:
            super().commit()
        except sqlite3.IntegrityError:
            self.first.rollback()
            raise


@fault()
class ConflictAlwaysRollsBack(Database):
    """A duplicate row ends the transaction, whatever the conflict policy."""

    def __init__(self, path: Path, features: set[str]) -> None:
        super().__init__(path, features | {"OrRollback"})


@fault()
class OrRollbackTakesInForeignKeys(Database):
    """OR ROLLBACK also applies to a violated foreign key, which it should not."""

    def insert(self, row: str) -> None:
        try:
            super().insert(row)
        except sqlite3.IntegrityError:
            if "OrRollback" in self.features:
                self.first.rollback()
            raise


@fault(extra_state="a violation that was undone")
class UndoneViolationStillCounts(Database):
    """ROLLBACK TO does not restore the count of deferred violations, so COMMIT fails."""

    miscounted = False

    def rollback_to(self) -> None:
        before = self.select()
        super().rollback_to()
        if "Deferred" in self.features and before == "orphan" and self.select() != "orphan":
            self.miscounted = True

    def commit(self) -> None:
        if self.miscounted:
            raise sqlite3.IntegrityError("FOREIGN KEY constraint failed")
        super().commit()

    def reply(self, action: str) -> str:
        self.miscounted = self.miscounted and self.first.in_transaction
        return super().reply(action)


# ---- Isolation and locks


@fault()
class ReaderSeesUncommitted(Database):
    """A pool hands the reader the writer's connection."""

    def peek(self) -> str:
        return self.select()


@fault()
class SnapshotIsNotKept(Database):
    """Each query of a read transaction takes a new snapshot."""

    def peek(self) -> str:
        if self.second.in_transaction and "Wal" in self.features:
            self.close_read()
            self.open_read()
        return super().peek()


@fault()
class ReadLockIsNotReleased(Database):
    """The end of a read transaction keeps its lock or its snapshot."""

    def open_read(self) -> None:
        self.second.rollback()
        super().open_read()

    def close_read(self) -> None:
        pass

    def probe(self) -> None:
        self.second.rollback()
        super().probe()


@fault()
class BusyWriteIsDropped(Database):
    """A statement that is busy reports success."""

    def write(self, statement: str) -> None:
        with suppress(sqlite3.OperationalError):
            super().write(statement)


@fault()
class ImmediateIsExclusive(Database):
    """BEGIN IMMEDIATE keeps readers out too."""

    def begin(self) -> None:
        self.first.execute("BEGIN EXCLUSIVE" if "Immediate" in self.features else "BEGIN DEFERRED")


@fault(extra_state="the reader's last result")
class ReaderCacheIsStale(Database):
    """The reader caches its result. COMMIT clears that, but a statement that commits by itself does not."""

    cached: str | None = None

    def peek(self) -> str:
        fresh = super().peek()
        if self.second.in_transaction or "Uncommitted" in self.features:
            return fresh
        self.cached = self.cached or fresh
        return self.cached

    def commit(self) -> None:
        super().commit()
        self.cached = None


# ---- Options that are ignored


@fault()
class WalIsIgnored(Database):
    """The journal mode stays DELETE, as on a file system without shared memory."""

    def __init__(self, path: Path, features: set[str]) -> None:
        super().__init__(path, features - {"Wal"})


@fault()
class ForeignKeysAreIgnored(Database):
    """PRAGMA foreign_keys does nothing, as when it is given in a transaction."""

    def __init__(self, path: Path, features: set[str]) -> None:
        super().__init__(path, features - {"ForeignKeys"})


@fault()
class OrRollbackIsIgnored(Database):
    """A duplicate row only aborts its statement."""

    def __init__(self, path: Path, features: set[str]) -> None:
        super().__init__(path, features - {"OrRollback"})


@fault()
class ImmediateIsIgnored(Database):
    """BEGIN IMMEDIATE takes no lock."""

    def __init__(self, path: Path, features: set[str]) -> None:
        super().__init__(path, features - {"Immediate"})


@fault()
class QueryOnlyIsIgnored(Database):
    """The second connection may write."""

    def __init__(self, path: Path, features: set[str]) -> None:
        super().__init__(path, features - {"QueryOnly"})


@fault()
class ReadUncommittedIsIgnored(Database):
    """The cache is shared, but the reader still takes locks on tables."""

    def __init__(self, path: Path, features: set[str]) -> None:
        super().__init__(path, features)
        self.second.execute("PRAGMA read_uncommitted = OFF")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Connects refam to SQLite with one seeded fault.")
    parser.add_argument("--fault", required=True, choices=FAULTS, metavar="NAME", help=", ".join(FAULTS))
    serve(FAULTS[parser.parse_args().fault].database)
