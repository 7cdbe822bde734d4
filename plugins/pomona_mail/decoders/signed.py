"""S/MIME mail whose text lies inside its signature. The signature is not checked."""

from __future__ import annotations

import re

_TYPES = ("application/pkcs7-mime", "application/x-pkcs7-mime")
_MIME_HEADERS = re.compile(rb"(?:(?:[!-9;-~]+:|[ \t]).*\n)*?content-[a-z-]+:", re.IGNORECASE)


def may_be_signed(name: str, mime_type: str) -> bool:
    """A name such as `deed.pdf.p7m` is that of a signed file, which stays one."""
    return name.lower() == "smime.p7m" or (mime_type in _TYPES and name.count(".") < 2)


def signed_entity(data: bytes) -> bytes | None:
    """What was signed, as a MIME entity. None if it is encrypted, or no text. Raises `ValueError` if damaged."""
    from asn1crypto.cms import ContentInfo

    try:
        info = ContentInfo.load(data)
        if info["content_type"].native != "signed_data":
            return None
        content = info["content"]["encap_content_info"]["content"].native
    except Exception as error:  # the library has no one error for damaged data
        raise ValueError("not CMS") from error
    if not isinstance(content, bytes):
        return None
    if _MIME_HEADERS.match(content):
        return content
    return None if b"\0" in content or content.startswith(b"%PDF") else b"\n" + content
