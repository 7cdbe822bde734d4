"""A sample Mac and its data folder in one small file. Qdrant's files are a gigabyte of zeros, which are left out."""

import io
import os
import tarfile

BLOCK = 4096


def save(root, archive):
    with tarfile.open(archive, "w:xz") as tar:
        for path in sorted(root.rglob("*")):
            if path.name.endswith("-shm"):
                continue
            member, blocks = tarfile.TarInfo(str(path.relative_to(root))), {}
            if path.is_dir():
                member.type = tarfile.DIRTYPE
            else:
                with path.open("rb") as file:
                    read = enumerate(iter(lambda file=file: file.read(BLOCK), b""))
                    blocks = {number: block for number, block in read if block != bytes(len(block))}
            content, found = b"".join(blocks.values()), path.stat()
            assert os.fsencode(root) not in content, f"{path} names this machine's folder"
            member.size = len(content)
            numbers = " ".join(map(str, blocks))
            member.pax_headers = {"P.blocks": numbers, "P.length": str(found.st_size), "P.ns": str(found.st_mtime_ns)}
            tar.addfile(member, io.BytesIO(content))


def restore(archive, root):
    with tarfile.open(archive) as tar:
        for member in tar:
            path, headers = root / member.name, member.pax_headers
            if member.isdir():
                path.mkdir(parents=True, exist_ok=True)
                continue
            content = tar.extractfile(member)
            with path.open("wb") as file:
                for number in headers.get("P.blocks", "").split():
                    file.seek(int(number) * BLOCK)
                    file.write(content.read(BLOCK))
                file.truncate(int(headers["P.length"]))
            os.utime(path, ns=(int(headers["P.ns"]),) * 2)
