import pytest
from review.coder_pages import SMALL_WINDOW, settled


@pytest.fixture
def site(folder, serve_app):
    """Coder mode on the module's `folder`, in a larger site that asks who is coding."""
    from whichside.web.app import create_app
    from whichside.web.coder.routes import coder_router

    def build(access):
        app = create_app(access)
        app.include_router(coder_router(folder))
        return app

    return serve_app(build)


@pytest.fixture
def visit(open_page):
    return lambda link: settled(open_page(link, viewport=SMALL_WINDOW))


@pytest.fixture
def sit_down(site, visit):
    return lambda query: visit(f"{site.link('/coder/')}&{query}")
