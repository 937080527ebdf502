"""Each command's job as a function. `whichside` itself names them for Python users."""
