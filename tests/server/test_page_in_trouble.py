"""The page before a server that wants a token, hangs, or is cut off."""

import signal
import socket
import threading

import pytest
from browsing import send
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
TOKEN = "s" * 16


@pytest.fixture(scope="module")
def guarded(serving, tiny_index):
    with serving("esa_lucene", "--index", tiny_index, "--k", 0, ESA_TOKEN=TOKEN) as client:
        yield client


@pytest.fixture
def opened(page, guarded):
    page.goto(guarded.address)
    for token, shown in (("wrong", "That was not the token"), (TOKEN, "Reasons")):
        page.fill("#token", token)
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text(shown)
    return page


def test_the_token_is_asked_for_once_and_stays_out_of_the_address(opened):
    opened.reload()
    expect(opened.locator(".score")).to_be_visible()
    assert TOKEN not in opened.url


def test_a_server_that_hangs_gets_a_message(opened, guarded):
    guarded.process.send_signal(signal.SIGSTOP)
    try:
        send(opened, a="deer", b="jungle")
        expect(opened.get_by_role("alert")).to_contain_text("The server has stopped answering")
    finally:
        guarded.process.send_signal(signal.SIGCONT)
    expect(opened.locator(".reason h3")).to_have_text(["Tiger"])


def test_a_connection_that_is_cut_in_an_answer(opened):
    def half_an_answer():
        with listener.accept()[0] as connection:
            connection.recv(65536)
            connection.sendall(b'HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n{"html": "')

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=half_an_answer, daemon=True).start()
        cut = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        opened.route("**/api/explain/view", lambda route: route.continue_(url=cut), times=1)
        send(opened, a="deer", b="jungle")
        expect(opened.get_by_role("alert")).to_contain_text("The connection was cut")
    opened.get_by_role("button", name="Try again").click()
    expect(opened.locator(".reason h3")).to_have_text(["Tiger"])
