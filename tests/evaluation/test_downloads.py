"""Downloads, from a server on loopback."""

import bz2
import hashlib
import io
import json
import os
import random
import shutil
import zipfile

import pandas as pd
import pytest

from esa_lucene import InputError, StoreError
from esa_lucene.evaluation import load_dataset
from esa_lucene.resources import wikipedia
from esa_lucene.resources.download import DownloadError
from esa_lucene.resources.fetch import fetch

DUMP = "wikipedia-051105-preprocessed.tar.bz2"
RATED = b"car,train,8\ntiger,cat,9\nbank,money,8.5\ncar,cat,1\n"
LARGE = bz2.compress(random.Random(0).randbytes(400_000))
CHUNK = 1 << 16


@pytest.fixture(autouse=True)
def checksums(server):
    for file in (file for entry in server.manifest.values() for file in entry["files"]):
        if "sha256" in file:
            file["sha256"] = hashlib.sha256(RATED).hexdigest()


def test_a_set_is_fetched_once_and_again_when_damaged(server):
    server.files["Mtruk.csv"] = RATED
    assert load_dataset("mturk287").pairs[0] == ("car", "train")
    file = fetch("mturk287") / "Mtruk.csv"
    assert len(server.asked) == 1
    file.write_bytes(RATED[:20])
    fetch("mturk287")
    assert file.read_bytes() == RATED


def test_the_mirrors_added_header_is_dropped(server):
    server.files["MEN_dataset_natural_form_full"] = b"a header\n" + RATED
    assert (fetch("men") / "MEN_dataset_natural_form_full").read_bytes() == RATED


def test_wordnet_arrives_as_a_zip_file(server):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("wordnet/data.noun", "nouns")
    server.files["wordnet.zip"] = buffer.getvalue()
    assert fetch("wordnet").read_bytes() == buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "file", "body", "promised", "cause"),
    [
        ("mturk287", "Mtruk.csv", None, 0, "answered 404"),
        ("mturk287", "Mtruk.csv", b"other", 0, "does not match"),
        ("wikipedia-2005", DUMP, bz2.compress(RATED)[:-9], None, "not a whole"),
        ("wikipedia-2005", DUMP, b"", 0, "not a whole"),
        ("wordnet", "wordnet.zip", b"<html>Sign in</html>", 0, "not a whole"),
    ],
    ids=["absent", "checksum", "cut silently", "empty", "error page"],
)
def test_a_failed_download_names_no_file(server, name, file, body, promised, cause):
    server.files[file], server.promised = body, promised
    with pytest.raises(DownloadError, match=f"{cause}.*Get {file} from http://127.0.0.1.*then"):
        fetch(name)
    assert server.cached() == []


def test_names_without_an_address(server):
    with pytest.raises(DownloadError, match="gensim"):
        fetch("lee50")
    with pytest.raises(InputError, match="Choose: wikipedia-2005"):
        fetch("everything")


@pytest.mark.parametrize("ranges", [True, False])
def test_a_cut_download_goes_on(server, ranges):
    server.files[DUMP], server.faults, server.ranges = LARGE, [CHUNK, 2 * CHUNK], ranges
    assert fetch("wikipedia-2005").read_bytes() == LARGE
    assert [start for _, start in server.asked] == [
        None,
        f"bytes={CHUNK}-",
        f"bytes={(2 + ranges) * CHUNK}-",
    ]


def test_a_later_run_goes_on_and_the_file_follows_the_umask(server):
    server.files[DUMP], server.faults = LARGE, [5 * CHUNK, *[(503, {})] * 4]
    with pytest.raises(DownloadError, match=r"answered 503.*is kept"):
        fetch("wikipedia-2005")
    assert server.waits == [1, 3, 10, 30] and server.cached() == []
    assert (path := fetch("wikipedia-2005")).read_bytes() == LARGE
    assert server.asked[-1][1] == f"bytes={5 * CHUNK}-"
    os.umask(umask := os.umask(0))
    assert path.stat().st_mode & 0o777 == 0o666 & ~umask


def test_a_file_that_changed_between_two_runs_is_fetched_anew(server):
    server.files[DUMP], server.faults = LARGE[::-1], [CHUNK, (403, {})]
    with pytest.raises(DownloadError):
        fetch("wikipedia-2005")
    server.files[DUMP] = LARGE
    assert fetch("wikipedia-2005").read_bytes() == LARGE


def test_retry_after_is_honoured(server):
    server.files["Mtruk.csv"] = RATED
    server.faults = [(429, {"Retry-After": "7200"})]
    with pytest.raises(DownloadError, match="a wait of 120 minutes"):
        fetch("mturk287")
    server.faults = [(429, {"Retry-After": "42"}), (503, {"Retry-After": "soon"})]
    fetch("mturk287")
    assert server.waits == [42, 3]


def test_the_second_address(server):
    server.files["second"] = LARGE
    assert fetch("wikipedia-2005").read_bytes() == LARGE


@pytest.mark.slow
def test_a_wikipedia_is_fetched_and_built(server, run_esa, tmp_path):
    for number, title in enumerate(["Car", "Train"]):
        url = f"https://simple.wikipedia.org/wiki/{title}"
        page = {"id": str(number), "url": url, "title": title, "text": "It has wheels."}
        server.files[f"train-{number}.parquet"] = pd.DataFrame([page]).to_parquet()

    def build(*options):
        return run_esa("build", *options, cwd=tmp_path)

    assert "English" in build("wikipedia:de", "--stemming").stderr and not server.asked
    assert "has no Wikipedia 'xx'" in build("wikipedia:xx").stderr
    server.faults = [100]
    done = build("wikipedia:simple", "--k", 0, "--json")
    details = json.loads(done.stdout)
    assert details["wikipedia"] and details["articles"] == {"0": 2}
    assert "in 2 files" in done.stderr
    assert f"/resolve/{wikipedia.REVISION}/" in server.asked[-1][0]
    server.asked.clear()
    assert "Reusing" in build("wikipedia:simple", "--k", 0).stderr and not server.asked
    assert (tmp_path / "indexes" / "wikipedia-simple").is_dir()


@pytest.fixture
def fetch_simple(server, run_esa):
    """In a process of its own, as huggingface_hub reads its settings on import."""
    server.files |= {"a.parquet": RATED, "b.parquet": LARGE}
    return lambda **variables: run_esa("fetch", "wikipedia:simple", env=os.environ | variables)


@pytest.mark.slow
def test_hugging_faces_rate_limit_is_waited_for(server, fetch_simple):
    limit = 429, {"RateLimit": '"api";r=0;t=0'}
    server.listing_faults, server.faults = [limit], [limit]
    done = fetch_simple()
    assert done.returncode == 0 and done.stderr.count("Rate limited") >= 2
    assert {"a.parquet", "b.parquet"} <= set(server.cached())


@pytest.mark.slow
def test_a_listing_that_never_comes(server, fetch_simple):
    server.listing_faults = ["silence"]
    assert "timed out" in fetch_simple(HF_HUB_ETAG_TIMEOUT="1").stderr


@pytest.mark.slow
def test_offline_mode_asks_for_nothing(server, fetch_simple, tmp_path):
    assert "HF_HUB_OFFLINE is set" in fetch_simple(HF_HUB_OFFLINE="1").stderr and not server.asked
    fetch_simple()
    server.asked.clear()
    assert fetch_simple(HF_HUB_OFFLINE="1").returncode == 0
    next(tmp_path.rglob("b.parquet")).unlink()
    assert "HF_HUB_OFFLINE is set" in fetch_simple(HF_HUB_OFFLINE="1").stderr and not server.asked


@pytest.mark.slow
def test_a_wrong_file_gets_no_name_and_whole_ones_stay(server, fetch_simple, tmp_path):
    server.faults = [None, (403, {})]
    assert "403" in fetch_simple().stderr
    server.files["b.parquet"] = LARGE[::-1]
    assert "b.parquet does not match its checksum" in fetch_simple().stderr
    assert not list(tmp_path.rglob("b.parquet"))
    server.files["b.parquet"] = LARGE
    server.asked.clear()
    assert fetch_simple().returncode == 0
    assert next(tmp_path.rglob("b.parquet")).read_bytes() == LARGE
    assert all(path.endswith("b.parquet") for path, _ in server.asked)


def test_too_little_disk_is_found_first(server, tmp_path, monkeypatch):
    free = shutil.disk_usage(tmp_path).free
    listing = [wikipedia._File("a.parquet", free // 2, None)]
    monkeypatch.setattr(wikipedia, "_listing", lambda *arguments: listing)
    monkeypatch.setattr(wikipedia, "_download", lambda *arguments: pytest.fail("it was fetched"))
    with pytest.raises(StoreError, match=r"needs about .* free"):
        wikipedia.fetch_edition("en", tmp_path / "index")
