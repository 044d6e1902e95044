"""The order of the tests."""

SLOW_FOLDERS = ("shipping", "web")


def pytest_collection_modifyitems(items):
    """Slow files go first, so that no core is left with a long one at the end."""
    items.sort(key=lambda item: item.path.parent.name not in SLOW_FOLDERS)
