"""Connects refam to SQLite, with the options of the product that `refam run` names."""

import json
import sqlite3
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Message = dict[str, Any]

# The model's names for the numbers of parents and of children.
ROWS = {(0, 0): "empty", (1, 0): "parent", (1, 1): "both", (0, 1): "orphan"}

# The model's outputs for SQLite's error messages.
ERRORS = {
    "UNIQUE constraint failed": "unique",
    "FOREIGN KEY constraint failed": "foreign_key",
    "is locked": "busy",
    "readonly database": "readonly",
    "within a transaction": "error",
    "no transaction is active": "error",
    "no such savepoint": "error",
}


class Database:
    """A new database with two connections. Each input of the model is a method."""

    def __init__(self, path: Path, features: set[str]) -> None:
        self.path = path
        self.features = features
        self.first = self.connect()
        self.first.execute(f"PRAGMA journal_mode = {'WAL' if 'Wal' in features else 'DELETE'}")
        self.first.execute(f"PRAGMA foreign_keys = {'ForeignKeys' in features}")
        self.create_tables()
        self.second = self.connect()
        self.second.execute(f"PRAGMA query_only = {'QueryOnly' in features}")
        self.second.execute(f"PRAGMA read_uncommitted = {'Uncommitted' in features}")

    def connect(self) -> sqlite3.Connection:
        """A connection that begins no transaction by itself, and waits for neither locks nor the disk."""
        cache = "shared" if "Uncommitted" in self.features else "private"
        uri = f"{self.path.as_uri()}?cache={cache}"
        connection = sqlite3.connect(uri, uri=True, isolation_level=None, timeout=0)
        connection.execute("PRAGMA synchronous = OFF")
        return connection

    def create_tables(self) -> None:
        key = "REFERENCES parent"
        if "Cascade" in self.features:
            key += " ON DELETE CASCADE"
        if "Deferred" in self.features:
            key += " DEFERRABLE INITIALLY DEFERRED"
        self.first.execute("CREATE TABLE parent (id INTEGER PRIMARY KEY)")
        self.first.execute(f"CREATE TABLE child (id INTEGER PRIMARY KEY, parent INTEGER {key})")

    def close(self) -> None:
        self.second.close()
        self.first.close()
        self.path.unlink()

    def reply(self, action: str) -> str:
        """Performs an input, and returns the output."""
        try:
            rows = getattr(self, action)()
        except sqlite3.Error as error:
            # An error that the model does not know is an output too, and fails the test.
            return next((name for text, name in ERRORS.items() if text in str(error)), str(error))
        return f"found({rows})" if rows else "ok"

    def read(self, connection: sqlite3.Connection) -> str:
        query = "SELECT (SELECT count(*) FROM parent), (SELECT count(*) FROM child)"
        [counts] = connection.execute(query)
        return ROWS.get(counts, str(counts))

    def write(self, statement: str) -> None:
        self.first.execute(statement)

    def insert(self, row: str) -> None:
        policy = "ROLLBACK" if "OrRollback" in self.features else "ABORT"
        self.write(f"INSERT OR {policy} INTO {row}")

    def insert_parent(self) -> None:
        self.insert("parent VALUES (1)")

    def insert_child(self) -> None:
        self.insert("child VALUES (1, 1)")

    def delete_parent(self) -> None:
        self.write("DELETE FROM parent WHERE id = 1")

    def delete_child(self) -> None:
        self.write("DELETE FROM child WHERE id = 1")

    def select(self) -> str:
        return self.read(self.first)

    def begin(self) -> None:
        self.first.execute("BEGIN IMMEDIATE" if "Immediate" in self.features else "BEGIN DEFERRED")

    def commit(self) -> None:
        self.first.execute("COMMIT")

    def rollback(self) -> None:
        self.first.execute("ROLLBACK")

    def savepoint(self) -> None:
        self.first.execute("SAVEPOINT mark")

    def release(self) -> None:
        self.first.execute("RELEASE mark")

    def rollback_to(self) -> None:
        self.first.execute("ROLLBACK TO mark")

    def open_read(self) -> None:
        self.second.execute("BEGIN")
        try:
            self.read(self.second)
        except sqlite3.Error:
            self.second.execute("ROLLBACK")
            raise

    def close_read(self) -> None:
        self.second.execute("COMMIT")

    def peek(self) -> str:
        return self.read(self.second)

    def probe(self) -> None:
        self.second.execute("BEGIN IMMEDIATE")
        self.second.execute("ROLLBACK")


def answers(requests: Iterable[Message], kind: type[Database]) -> Iterator[Message]:
    """The answer to each request of the adapter protocol."""
    features: set[str] = set()
    database: Database | None = None
    output: str | None = None
    with tempfile.TemporaryDirectory() as folder:
        try:
            for request in requests:
                if request["op"] == "start":
                    features = set(request["product"])
                    yield {"protocol": 1}
                elif request["op"] == "reset":
                    if database:
                        database.close()
                    database, output = kind(Path(folder, "test.db"), features), None
                    yield {"ok": True}
                elif request["op"] == "input" and database:
                    accepted = output is None
                    if accepted:
                        output = database.reply(request["action"])
                    yield {"accepted": accepted}
                elif request["op"] == "observe":
                    yield {"output": output}
                    output = None
                else:
                    yield {"error": "not supported"}
        finally:
            if database:
                database.close()


def serve(kind: type[Database]) -> None:
    for answer in answers(map(json.loads, sys.stdin), kind):
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    serve(Database)
