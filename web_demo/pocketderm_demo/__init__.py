"""The self-check page: served on loopback, or written out as an app that needs no server."""
