"""A file or standard input, as bytes or as blocks of whole UTF-8 lines."""

import codecs
import gzip
import re
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from nwplot.errors import NwplotError, spelled
from nwplot.limits import INPUT_BYTES, LINE_BYTES
from nwplot.progress import log, progress

BLOCK_BYTES = 1 << 20  # larger blocks fall out of the cache, smaller ones cost more calls
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp932", "cp1252")
_WORD = re.compile(rb"(?:[\x80-\xff]+[@-~]?|[A-Za-z])+")  # Shift-JIS has second bytes from @ on


class Block(NamedTuple):
    line: int  # the number of its first, from 1
    text: bytes  # whole lines, each ending in \n


class LineError(NwplotError):
    """A fault at a line, found by code that does not know the file's name."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


def count_lines(text: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))


class Source:
    def __init__(self, name: str, stream: IO[bytes], size: int | None, stack: ExitStack) -> None:
        INPUT_BYTES.check(size or 0, name)
        self.name = name
        self.magic = stream.read(4)
        self._stream, self._size, self._stack = stream, size, stack

    def seekable(self) -> IO[bytes]:
        """The whole input. A pipe is copied, so that it can be read in any order."""
        if self._size is None:
            copy = self._stack.enter_context(tempfile.SpooledTemporaryFile(16 << 20))  # noqa: SIM115
            copy.writelines(self._chunks(self._stream, self.magic))
            self._stream, self._size = copy, copy.tell()
        self._stream.seek(0)
        return self._stream

    def blocks(self, encoding: str | None) -> Iterator[Block]:
        is_packed = self.magic.startswith(b"\x1f\x8b")
        chunks = self._unpacked() if is_packed else self._chunks(self._stream, self.magic)
        advance = self._stack.enter_context(progress("reading", None if is_packed else self._size))
        for block in whole_lines(self._as_utf8(chunks, encoding)):
            yield block
            advance(len(block.text))

    def _chunks(self, stream: IO[bytes] | gzip.GzipFile, start: bytes = b"") -> Iterator[bytes]:
        total = 0
        while chunk := b"".join([start, stream.read(BLOCK_BYTES), stream.readline(BLOCK_BYTES)]):
            total, start = total + len(chunk), b""
            INPUT_BYTES.check(total, self.name)
            yield chunk

    def _unpacked(self) -> Iterator[bytes]:
        packed = self.seekable()
        stream = gzip.GzipFile(fileobj=packed, mode="rb")
        size = self._size or 0
        for number, chunk in enumerate(self._chunks(stream)):
            yield chunk
            # If it is heading past the limit, find out before its rows fill the memory.
            if number % 16 == 2 and stream.tell() / packed.tell() * size > INPUT_BYTES.most / 8:
                position, size = stream.tell(), 0
                INPUT_BYTES.check(stream.seek(INPUT_BYTES.most + 1), self.name)
                stream.seek(position)

    def _as_utf8(self, chunks: Iterator[bytes], encoding: str | None) -> Iterator[bytes]:
        """Plain ASCII is the same in every encoding, and would drown the words that are not."""
        while encoding is None and (chunk := next(chunks, b"")):
            if chunk.isascii() and b"\0" not in chunk:
                yield chunk
                continue
            import chardet

            words = (word for word in dict.fromkeys(_WORD.findall(chunk)) if not word.isascii())
            sample = chunk if b"\0" in chunk else b",".join(words)
            guess = chardet.detect(sample, include_encodings=_ENCODINGS)
            encoding, chunks = guess["encoding"], chain([chunk], chunks)
            if encoding is None:
                raise NwplotError(
                    f"{self.name} is not a text table (it looks like {guess['mime_type']}); "
                    "save it as CSV"
                )
            if not encoding.lower().startswith(("utf", "ascii")):
                hint = f"if names look wrong, give {spelled('encoding')}"
                log.info("%s is read as %s; %s", self.name, encoding, hint)
        try:
            for text in codecs.iterdecode(chunks, encoding or "ascii"):
                if "\0" in text:
                    raise NwplotError(f"{self.name} is not a text table: it holds NUL bytes")
                yield text.replace("\ufeff", "").encode()
        except UnicodeError as error:
            before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            cause = f"the text is not valid {encoding}; name its encoding with "
            raise LineError(count_lines(before), cause + spelled("encoding")) from error


@contextmanager
def open_source(path: str) -> Iterator[Source]:
    """Open a path or "-". Whatever goes wrong while it is read gets the file's name."""
    name = "standard input" if path == "-" else path
    if path == "-" and sys.stdin is None:
        raise NwplotError("standard input is closed")
    try:
        with ExitStack() as stack:
            stream = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
            is_file = path != "-" and Path(path).is_file()
            yield Source(name, stream, Path(path).stat().st_size if is_file else None, stack)
    except LineError as error:
        raise NwplotError(f"{name}, line {error.line}: {error}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise NwplotError(f"{name} is a damaged or incomplete gzip file: {error}") from error
    except OSError as error:
        raise NwplotError(f"cannot read {name}: {error.strerror or error}") from error
    except MemoryError:
        raise NwplotError(f"{name} does not fit in memory") from None


def whole_lines(chunks: Iterable[bytes]) -> Iterator[Block]:
    """A LineError from `chunks` counts from the first line that is not yet out."""
    line, rest = 1, b""
    try:
        for chunk in chunks:
            text, held = rest + chunk, b""
            if b"\r" in text:
                held = b"\r" if text.endswith(b"\r") else b""  # perhaps half of a CRLF
                text = text.removesuffix(held).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            _check_lengths(text)
            end = text.rfind(b"\n") + 1
            if end:
                yield Block(line, text[:end])
            line, rest = line + count_lines(text), text[end:] + held
    except LineError as error:
        raise LineError(line + error.line, str(error)) from error
    if rest := rest.rstrip(b"\r\x1a"):  # the end-of-file mark of DOS
        yield Block(line, rest + b"\n")


def confined(blocks: Iterator[Block], lines: Sequence[int]) -> Iterator[Block]:
    first, last = lines
    for line, text in blocks:
        kept = text.splitlines(keepends=True)[max(first - line, 0) : last + 1 - line]
        if kept:
            yield Block(max(line, first), b"".join(kept))
        if line + count_lines(text) > last:
            return


def _check_lengths(text: bytes) -> None:
    """Hop from one line end to the furthest allowed next one."""
    start = 0
    while len(text) - start > LINE_BYTES.most:
        end = text.rfind(b"\n", start, start + LINE_BYTES.most + 1)
        if end < 0:
            cause = f"this line is past the limit of {LINE_BYTES.wording}"
            raise LineError(count_lines(text[:start]), cause)
        start = end + 1
