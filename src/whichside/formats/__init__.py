"""Other tools' files as plain records. Nothing here knows of a study."""
