import pytest
from participants import SHORT_CARDS, SHORT_GAMES, FakeCamera, lab_client, write_settings

from whichside.web.service.background import Background
from whichside.web.site import service_app

pytest.register_assert_rewrite("outages")


@pytest.fixture
def study(tmp_path):
    """A folder with nothing in it but settings that shorten both experiments."""
    write_settings(tmp_path / "study", SHORT_CARDS, SHORT_GAMES)
    return tmp_path / "study"


@pytest.fixture
def access(serve_app, study, monkeypatch):
    """A service that hardly rests between rewrites, so that no test waits long for a table."""
    monkeypatch.setattr("whichside.web.service.background.REST_S", 0.5)
    monkeypatch.setattr("whichside.web.service.background.REST_FACTOR", 0)
    return serve_app(lambda access: service_app(study, access))


@pytest.fixture
def lab(access):
    with lab_client(access.link()) as client:
        yield client


@pytest.fixture
def without_coding(monkeypatch):
    """Leave the clips uncoded, which spares a test that reads no code from loading the networks."""
    ask = Background.ask

    def ask_for_the_rest(background, *chores, **options):
        ask(background, *(chore for chore in chores if chore != "code"), **options)

    monkeypatch.setattr(Background, "ask", ask_for_the_rest)


@pytest.fixture(scope="session")
def camera(tmp_path_factory):
    return FakeCamera(tmp_path_factory.mktemp("camera") / "face.y4m")


@pytest.fixture
def page(open_page, camera):
    """A small window, which is less to draw without a graphics card."""
    camera.look_at(None)
    page = open_page(flags=camera.flags, viewport={"width": 800, "height": 500})
    page.on("dialog", lambda warning: warning.accept())  # against leaving with something unsent
    return page
