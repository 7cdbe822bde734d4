"""The text in a picture: by Apple's Vision on a Mac, and by rapidocr elsewhere."""

from __future__ import annotations

import io
import math
import re
from functools import cache
from typing import TYPE_CHECKING, Any

from pomona.api import UNSPACED

if TYPE_CHECKING:
    from PIL.Image import Image

MIN_PIXELS = 100_000  # a signature's banner is about 600 by 150
MIN_EDGE_PIXELS = 60
MAX_PIXELS = 6_000_000
MIN_VISION_CONFIDENCE = 0.3  # it gives 0.3, 0.5 or 1, and right lines of Chinese often get the lowest
RAPIDOCR_THREADS = 2
# Leaves and windows in a photo are read as a stray character or two.
_WORD = re.compile(rf"\w{{3}}|[{UNSPACED}]{{2}}")


def is_ornament(image: Image) -> bool:
    """Whether it has the size of a logo, a signature or a rule."""
    return image.width * image.height < MIN_PIXELS or min(image.size) < MIN_EDGE_PIXELS


def text_in(image: Image, recogniser: str) -> str:
    if (scale := math.sqrt(MAX_PIXELS / (image.width * image.height))) < 1:
        image.thumbnail((image.width * scale, image.height * scale))
    text = "\n".join(_by_vision(image) if recogniser == "Vision" else _rapidocr()(image).txts or ())
    return text if _WORD.search(text) else ""


def _by_vision(image: Image) -> list[str]:
    import objc
    import Vision

    image.save(encoded := io.BytesIO(), "PNG", compress_level=1)
    with objc.autorelease_pool():
        request = Vision.VNRecognizeTextRequest.alloc().init()
        request.setRecognitionLevel_(Vision.VNRequestTextRecognitionLevelAccurate)
        request.setUsesLanguageCorrection_(True)
        request.setAutomaticallyDetectsLanguage_(True)
        handler = Vision.VNImageRequestHandler.alloc().initWithData_options_(encoded.getvalue(), None)
        succeeded, _error = handler.performRequests_error_([request], None)
        if not succeeded:
            raise RuntimeError("Vision refused the picture")
        best = [candidate for line in request.results() or () for candidate in line.topCandidates_(1)]
        return [str(each.string()) for each in best if round(each.confidence(), 2) >= MIN_VISION_CONFIDENCE]


@cache
def _rapidocr() -> Any:
    from rapidocr import RapidOCR

    # By default it enlarges a picture until its shorter side is long, which for a strip of text takes gigabytes.
    limits = {"Det.limit_type": "max", "EngineConfig.onnxruntime.intra_op_num_threads": RAPIDOCR_THREADS}
    return RapidOCR(params=limits)
