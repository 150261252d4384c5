"""Downloads one file. It retries, goes on from where it was cut, and is named only once whole."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from time import sleep
from typing import Any

from esa_lucene.base.errors import ESAError
from esa_lucene.base.progress import log, progress_bar
from esa_lucene.base.store import digest
from esa_lucene.base.writing import sync

_WAITS = (1, 3, 10, 30)
"""In seconds, before each further try. Bytes that arrive start the count again."""
_LONGEST_WAIT, _TIMEOUT = 900, 60
_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}
_CHUNK = 1 << 16
_KEPT = ". What has arrived is kept, and the same command will go on from there"


class DownloadError(ESAError):
    """Data that could not be fetched. The message says how to get it by hand."""


def download(urls: Sequence[str], target: Path, check: Callable[[Path], None]) -> None:
    """From the first address that serves it. `check` raises DownloadError at a wrong file."""
    from filelock import FileLock

    # One for each address, so that an error page from one spoils nothing of another's.
    drafts = {url: target.with_name(f".{target.name}.{digest(url)[:8]}.part") for url in urls}
    causes = []
    with FileLock(target.with_name(".lock")):
        if target.exists():
            return
        for url, draft in drafts.items():
            try:
                _checked(url, draft, target.name, check)
            except DownloadError as error:
                causes.append(str(error))
                continue
            sync(draft)
            draft.replace(target)
            for other in drafts.values():
                other.unlink(missing_ok=True)
            return
    kept = any(map(size_of, drafts.values()))
    raise DownloadError("; ".join(dict.fromkeys(causes)) + _KEPT * kept)


def _checked(url: str, draft: Path, name: str, check: Callable[[Path], None]) -> None:
    is_resumed = draft.exists()
    _complete(url, draft, name)
    try:
        check(draft)
    except DownloadError:
        draft.unlink()
        if not is_resumed:
            raise
        # The file may have changed since the earlier part of it arrived.
        _checked(url, draft, name, check)


def _complete(url: str, draft: Path, name: str) -> None:
    import requests

    log.info("Fetching %s into %s", url, draft.parent)
    waits, most = iter(_WAITS), size_of(draft)
    for tries in itertools.count(1):
        asked_wait, gives_up = 0.0, False
        try:
            _append(url, draft, name)
            return
        except requests.HTTPError as error:
            answer: Any = error.response
            cause, asked_wait = f"the server answered {answer.status_code}", _retry_after(answer)
            gives_up = answer.status_code not in _PASSING_STATUSES
        except requests.exceptions.ChunkedEncodingError:
            cause = "the connection broke before the end"
        except (requests.ConnectionError, requests.Timeout):
            # A server that has never answered is most likely out of this machine's reach.
            cause, gives_up = "the server cannot be reached", tries > 1 and not size_of(draft)
        except requests.RequestException as error:
            cause, gives_up = str(error).partition(". ")[0].rstrip("."), True
        if size_of(draft) > most:
            waits, most = iter(_WAITS), size_of(draft)
        if gives_up or (usual_wait := next(waits, None)) is None:
            raise DownloadError(cause)
        if (wait := asked_wait or usual_wait) > _LONGEST_WAIT:
            raise DownloadError(f"{cause}, and asks for a wait of {wait / 60:.0f} minutes")
        log.warning("%s: %s. Trying again in %.0f s.", name, cause, wait)
        sleep(wait)


def _append(url: str, draft: Path, name: str) -> None:
    import requests

    have = size_of(draft)
    asked = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with requests.get(url, headers=asked, stream=True, timeout=_TIMEOUT) as response:
        if have and response.status_code == 416:  # There is no more.
            return
        response.raise_for_status()
        mode = "ab" if response.status_code == 206 else "wb"
        total = response.raw.length_remaining
        with draft.open(mode) as file, progress_bar(name, total, "B") as bar:
            for chunk in response.iter_content(_CHUNK):
                bar.update(file.write(chunk))


def _retry_after(response: Any) -> float:
    from urllib3 import Retry
    from urllib3.exceptions import InvalidHeader

    with suppress(InvalidHeader):
        return Retry().get_retry_after(response.raw) or 0
    return 0


def size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
