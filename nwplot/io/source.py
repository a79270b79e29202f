"""A file or standard input, as blocks of whole UTF-8 lines."""

import codecs
import gzip
import os
import re
import stat
import sys
import tempfile
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import IO

from nwplot.errors import NwplotError
from nwplot.io.faults import LineError
from nwplot.limits import INPUT_BYTES, LINE_BYTES
from nwplot.progress import log, progress

BLOCK_BYTES = 3 << 20  # larger blocks fall out of the cache, smaller ones cost more calls
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932", "cp1252")
# The second byte of a Shift-JIS character may be any from @ on.
_WORD = re.compile(rb"(?:[\x80-\xff]+[@-~]?|[A-Za-z])+")
_NOT_ASCII = re.compile(rb"[\x80-\xff]")


def source_name(source: str) -> str:
    return "standard input" if source == "-" else source


def count_line_ends(text: bytes) -> int:
    return text.count(b"\n") + text.count(b"\r") - text.count(b"\r\n")


def read_blocks(source: str, encoding: str | None) -> Generator[bytes]:
    """The lines of `source`, a few MiB at a time. A LineError counts from the next block."""
    name = source_name(source)
    try:
        with ExitStack() as stack:
            if source == "-" and sys.stdin is None:
                raise NwplotError("standard input is closed")
            stream = (
                sys.stdin.buffer if source == "-" else stack.enter_context(Path(source).open("rb"))
            )
            size = _size(stream)
            INPUT_BYTES.check(size or 0, name)
            chunks = _chunks(stream, name)
            first = next(chunks, b"")
            chunks = chain([first], chunks)
            if first.startswith(b"\x1f\x8b"):
                chunks, size = _unpacked(chunks, name), None
            advance = stack.enter_context(progress("reading", size))
            for block in _whole_lines(_as_utf8(chunks, encoding, name)):
                yield block
                advance(len(block))
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise NwplotError(f"{name} is a damaged or incomplete gzip file: {error}") from error
    except OSError as error:
        raise NwplotError(f"cannot read {name}: {error.strerror or error}") from error


def _size(stream: IO[bytes]) -> int | None:
    try:
        status = os.fstat(stream.fileno())
    except OSError:
        return None
    return status.st_size if stat.S_ISREG(status.st_mode) else None


def _chunks(stream: IO[bytes] | gzip.GzipFile, name: str) -> Iterator[bytes]:
    total = 0
    while chunk := stream.read(BLOCK_BYTES):
        total += len(chunk)
        INPUT_BYTES.check(total, name)
        yield chunk


def _unpacked(packed: Iterable[bytes], name: str) -> Iterator[bytes]:
    # A copy can be read twice even when the original is a pipe.
    with tempfile.SpooledTemporaryFile(16 << 20) as copy:
        for chunk in packed:
            copy.write(chunk)
        size = copy.tell()
        copy.seek(0)
        with gzip.GzipFile(fileobj=copy, mode="rb") as stream:
            for number, chunk in enumerate(_chunks(stream, name)):
                yield chunk
                # If it is heading past the limit, find out before its rows fill the memory.
                heading_for = stream.tell() / copy.tell() * size
                if number % 16 == 2 and heading_for > INPUT_BYTES.most / 8:
                    _measure(stream, name)
                    size = 0


def _measure(stream: gzip.GzipFile, name: str) -> None:
    position = stream.tell()
    while stream.read(1 << 20):
        INPUT_BYTES.check(stream.tell(), name)
    stream.seek(position)


def _as_utf8(chunks: Iterator[bytes], encoding: str | None, name: str) -> Iterator[bytes]:
    """Plain ASCII is the same in every encoding, so the choice waits for the first other byte."""
    if encoding is None:
        for chunk in chunks:
            if not chunk.isascii() or b"\0" in chunk:
                chunk += next(chunks, b"")  # its only such character may be cut in two
                encoding = _encoding_of(chunk, name)
                chunks = chain([chunk], chunks)
                break
            yield chunk
        else:
            return
    try:
        for text in codecs.iterdecode(chunks, encoding):
            if "\0" in text:
                raise NwplotError(f"{name} is not a text table: it holds NUL bytes; remove them")
            yield text.replace("\ufeff", "").encode()
    except UnicodeError as error:
        before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        cause = f"the text is not valid {encoding}; name its encoding with --encoding"
        raise LineError(count_line_ends(before), cause) from error


def _encoding_of(chunk: bytes, name: str) -> str:
    import chardet

    guess = chardet.detect(_telling_part(chunk), include_encodings=_ENCODINGS)
    if guess["encoding"] is None:
        raise NwplotError(
            f"{name} is not a text table (it looks like {guess['mime_type']}); save it as CSV"
        )
    if not guess["encoding"].lower().startswith(("utf", "ascii")):
        log.info("%s is read as %s; if names look wrong, give --encoding", name, guess["encoding"])
    return guess["encoding"]


def _telling_part(chunk: bytes) -> bytes:
    """The first distinct words that are not ASCII, which would be lost among many digits."""
    first = _NOT_ASCII.search(chunk)
    if first is None or b"\0" in chunk:
        return chunk
    end = chunk.find(b"\n", first.start() + 50_000)
    words = _WORD.findall(chunk, max(0, first.start() - 100), end if end > 0 else len(chunk))
    return b",".join(dict.fromkeys(word for word in words if not word.isascii()))


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        if b"\n" not in chunk:  # old Mac lines; a final CR may yet be half of a CRLF
            chunk = chunk[:-1].replace(b"\r", b"\n") + chunk[-1:]
            rest = rest.replace(b"\r", b"\n") if chunk else rest
        end = chunk.rfind(b"\n") + 1
        if end:
            yield _checked(rest + memoryview(chunk)[:end])
            rest = b""
        rest = _checked(rest + chunk[end:])
    if rest := rest.rstrip(b"\x1a"):  # the end-of-file mark of DOS
        yield rest + b"\n"


def _checked(block: bytes) -> bytes:
    """Refuse an over-long line, hopping from one line end to the furthest allowed next one."""
    start = 0
    while len(block) - start > LINE_BYTES.most:
        reach = start + LINE_BYTES.most + 1
        end = max(block.rfind(b"\n", start, reach), start - 1)
        end = max(block.rfind(b"\r", end + 1, reach), end)
        if end < start:
            line = count_line_ends(block[:start])
            raise LineError(line, f"this line is past the limit of {LINE_BYTES.wording}")
        start = end + 1
    return block
