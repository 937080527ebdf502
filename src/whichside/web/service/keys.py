"""The key that other software sends to the HTTP API."""

import secrets

from whichside.study.store import Study


def api_key(study: Study) -> str:
    return study.settings.api_key or change_api_key(study)


def change_api_key(study: Study, *, restore: bool = False) -> str:
    """Put a new key, or with ``restore`` the previous one, in the present one's place."""
    settings = study.settings
    with study.transaction():
        key = (restore and settings.previous_api_key) or secrets.token_hex(20)
        settings.api_key, settings.previous_api_key = key, "" if restore else settings.api_key
    return key
