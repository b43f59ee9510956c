"""Reading an uploaded photo, in memory only."""

from collections.abc import AsyncGenerator

from python_multipart.exceptions import FormParserError
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

FIELD = "photo"
MAX_PHOTO_BYTES = 50_000_000

_MAX_BODY_BYTES = MAX_PHOTO_BYTES + 10_000  # with room for the form's own lines
_TOO_LARGE = f"the photo is over the limit of {MAX_PHOTO_BYTES // 10**6} MB"
_EXPECTED = f"send the photo as a file in the multipart field '{FIELD}'"


class _InMemoryParser(MultiPartParser):
    spool_max_size = 2 * _MAX_BODY_BYTES  # by default, anything over 1 MB goes to a temporary file


async def read_upload(request: Request) -> tuple[str, bytes]:
    """The photo's name and bytes. One that is too large is refused before it is read whole."""
    if int(request.headers.get("content-length", 0)) > _MAX_BODY_BYTES:
        raise HTTPException(413, _TOO_LARGE)
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise HTTPException(415, _EXPECTED)
    try:
        form = await _InMemoryParser(request.headers, _limited(request), max_files=1).parse()
    except (MultiPartException, FormParserError, ClientDisconnect) as error:
        raise HTTPException(400, f"the form can't be read ({error}): {_EXPECTED}") from error
    photo = form.get(FIELD)
    data = await photo.read() if isinstance(photo, UploadFile) else b""
    await form.close()
    if not isinstance(photo, UploadFile):
        raise HTTPException(400, _EXPECTED)
    if len(data) > MAX_PHOTO_BYTES:
        raise HTTPException(413, _TOO_LARGE)
    return photo.filename or "", data


async def _limited(request: Request) -> AsyncGenerator[bytes, None]:
    """The body's chunks. A chunked upload gives no length beforehand."""
    total = 0
    async for chunk in request.stream():
        total += len(chunk)
        if total > _MAX_BODY_BYTES:
            raise HTTPException(413, _TOO_LARGE)
        yield chunk
