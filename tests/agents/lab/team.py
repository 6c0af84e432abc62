"""A team server on loopback."""

import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

from .person import TIMEOUT_SECONDS, Person

ADDRESS = ("127.0.0.1", 8790)
URL = f"http://{ADDRESS[0]}:{ADDRESS[1]}"


class Team:
    def __init__(self) -> None:
        self.host = Person("operator")
        self.host.environment["CONTEXO_DATA_ROOT"] = str(self.host.home / "server")
        self.host.environment["CONTEXO_LISTEN_ADDR"] = URL.removeprefix("http://")

    def sign_in(self, person: Person) -> None:
        token = self.host.ctx(
            "admin", "token", "--email", f"{person.role}@example.com", "--name", person.role
        )
        person.ctx("remote", "set", URL)
        person.ctx("login", "--server", URL, "--token", token.strip())

    def founder(self) -> Person:
        """An author whose first push will create the team's repo."""
        author = Person("author")
        author.ctx("init")
        self.sign_in(author)
        author.ctx("remote", "set-repo", "billing")
        return author


@contextmanager
def team_server() -> Iterator[Team]:
    team = Team()
    with (
        (team.host.home / "serve.log").open("w+") as log,
        subprocess.Popen(
            [team.host.program, "serve"], env=team.host.environment, stdout=log, stderr=log
        ) as server,
    ):
        try:
            deadline = time.monotonic() + TIMEOUT_SECONDS
            while not is_listening():
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise AssertionError(f"ctx serve did not start:\n{log.read()}")
                time.sleep(0.05)
            yield team
        finally:
            server.kill()


def is_listening() -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(ADDRESS) == 0
