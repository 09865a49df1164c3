"""Whom the server answers, and how it stops a compile."""

import asyncio
import json
import socket
from contextlib import aclosing, closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

from nandnet.playground.jobs import Job, Setup, Version
from nandnet.playground.workers import Workers
from playing import playing

pytestmark = pytest.mark.slow

SHORT = Version("y = a & b", "", "nand", "skip", "size", 0)
LONG = SHORT._replace(text="module m(a[96], b[96]) -> (y[192]) { y = a * b }", opt=3)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with playing(tmp_path_factory.mktemp("folder")) as address:
        yield urlsplit(address)


def connect(address, path, version=None, **headers):
    connection = HTTPConnection(address.netloc, timeout=100)
    body = version and json.dumps({"version": version._asdict()})
    connection.request("POST" if body else "GET", path, body, headers)
    return closing(connection)


def status(*arguments, **headers):
    with connect(*arguments, **headers) as connection:
        return connection.getresponse().status


def test_it_listens_on_loopback_alone(address):
    own = psutil.Process().children()
    sockets = [each for child in own for each in child.net_connections() if each.status == "LISTEN"]
    assert [tuple(each.laddr) for each in sockets] == [("127.0.0.1", address.port)]


def test_it_needs_its_secret_its_host_and_its_origin(address):
    job = f"{address.path}job"
    assert status(address, address.path) == 200
    assert status(address, job, SHORT, Origin=f"http://{address.netloc}") == 200
    for path in ("/", "/job", "/wrong/", address.path[:-2] + "/", "/%C3%A9/"):
        assert status(address, path) == 403
    assert status(address, address.path, Host="example.test") == 403
    assert status(address, address.path, Host="localhost.example.test") == 403
    for origin in ("http://example.test", "null", "http://127.0.0.1:1"):
        assert status(address, job, SHORT, Origin=origin) == 403
    assert status(address, f"{address.path}../server.py") == 404


def test_a_long_compile_shows_progress_blocks_nothing_and_ends_with_its_request(address):
    with connect(address, f"{address.path}job", LONG) as connection:
        replies = connection.getresponse()
        assert json.loads(replies.readline())["progress"] == "reading"
        assert status(address, address.path) == 200
        replies.close()
    with connect(address, f"{address.path}job", SHORT) as connection:
        assert json.loads(connection.getresponse().readlines()[-1])["neurons"] == 2


def test_a_port_that_is_taken_is_a_plain_error(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("play", "--no-browser", "--port", taken.getsockname()[1])
    assert (done.status, "address already in use" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("limit", "message"),
    [({"seconds": 0.5}, "more than 0.5 seconds"), ({"size": 10**7}, "more than 0.01 GB")],
)
def test_a_compile_past_a_limit_is_stopped_and_the_next_one_runs(limit, message):
    async def last_reply(workers, version):
        async with aclosing(workers.replies(Job(version))) as replies:
            return [json.loads(line) async for line in replies][-1]

    with closing(Workers(Setup(), **limit)) as workers:
        assert message in asyncio.run(last_reply(workers, LONG))["error"]["message"]
        workers.seconds, workers.size = 100, 10**10
        assert asyncio.run(last_reply(workers, SHORT))["neurons"] == 2
