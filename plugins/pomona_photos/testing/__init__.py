"""A sample library for tests, benchmarks and the demo."""

from pomona_photos.testing.builder import PhotosBuilder
from pomona_photos.testing.encoders import encode_picture, encode_place

__all__ = ["PhotosBuilder", "encode_picture", "encode_place"]
