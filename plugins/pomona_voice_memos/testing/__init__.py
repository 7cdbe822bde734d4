"""Sample memos for tests and the demo."""

from pomona_voice_memos.testing.builder import VoiceMemosBuilder
from pomona_voice_memos.testing.encoders import box, encode_audio, encode_transcript

__all__ = ["VoiceMemosBuilder", "box", "encode_audio", "encode_transcript"]
