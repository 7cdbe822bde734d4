import pytest

from pomona_voice_memos.testing import VoiceMemosBuilder


@pytest.fixture
def plugins():
    return ["voice_memos"]


@pytest.fixture
def mac(mac):
    mac.enable("voice_memos")
    return mac


@pytest.fixture
def memos(mac):
    return VoiceMemosBuilder(mac.home)
