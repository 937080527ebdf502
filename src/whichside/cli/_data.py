from whichside.api.sources import games_from, responses_from  # noqa: F401
