from pomona_mail.store.content import Content


def test_an_attachment_has_the_charset_that_its_mail_declares():
    raw = b"Content-Type: text/csv; name=a.csv; charset=Windows-1252\nContent-Disposition: attachment\n\nRent;1200 \x80"
    [file] = Content(None, raw).files()
    assert file.attachment.charset == "windows-1252"
