"""A coder's moves on the page, for the tests of both kinds of coding."""

SMALL_WINDOW = {"width": 800, "height": 600}  # drawing without a graphics card is costly


def settled(page):
    page.wait_for_selector("#app:not([data-state=loading])")
    return page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settled(page)


def write_note(page, text):
    press(page, "n")
    page.keyboard.type(text)
    press(page, "Enter")


def double_tap(page, key):
    """Press a key, and again the moment that the next clip shows, however slow the machine is."""
    page.evaluate(
        """(key) => new Promise((resolve) => {
          const tap = () => dispatchEvent(new KeyboardEvent("keydown", { key }));
          new MutationObserver((_, observer) => {
            observer.disconnect();
            setTimeout(() => resolve(tap()));
          }).observe(document.getElementById("count"), { childList: true });
          tap();
        })""",
        key,
    )
    settled(page)
