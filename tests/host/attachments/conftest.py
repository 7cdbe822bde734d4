import pytest

from pomona.system.child import Child


@pytest.fixture(autouse=True)
def _new_readers(monkeypatch):
    """These tests are about the process that reads files, so they start and end it as the host does."""
    monkeypatch.setattr("pomona.attachments.extractor.Child", Child)
