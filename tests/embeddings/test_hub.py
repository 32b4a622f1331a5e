"""Encoders from a local server that answers as the Hugging Face hub does."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from assin_sts.errors import AssinError
from assin_sts.resources.home import digest
from assin_sts.runtime.notices import collected
from tests.builders import COMMIT, TINY_ENCODER
from tests.embeddings.test_encoder import REFERENCES, encoder


@pytest.fixture
def hub(publisher, bare_machine, monkeypatch):
    for path in TINY_ENCODER.iterdir():
        for revision in ("main", COMMIT):
            publisher.files[f"lab/tiny/resolve/{revision}/{path.name}"] = path.read_bytes()
    monkeypatch.setenv("HF_ENDPOINT", publisher.url)
    monkeypatch.setenv("HF_TOKEN", "for-the-test")
    monkeypatch.delenv("HF_HUB_OFFLINE")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.utils._http.time", SimpleNamespace(sleep=lambda _: None))
    return publisher


def assert_is_the_cased_model(name):
    np.testing.assert_allclose(
        encoder(name).vectors(REFERENCES["texts"]), REFERENCES["vectors"]["bert"], atol=1e-4
    )


@pytest.mark.parametrize("name", ["lab/tiny", "old/tiny"])
def test_a_model_is_fetched_once_at_one_revision(hub, name):
    assert encoder(name).transformer.files.revision == COMMIT
    assert "Bearer for-the-test" in hub.tokens
    with pytest.raises(AssinError, match="answered 404"):
        encoder("lab/absent")
    hub.files.clear()
    assert_is_the_cased_model(name)


@pytest.mark.parametrize("status", [429, 503, 401])
def test_a_failing_hub_never_changes_a_model(hub, status):
    hub.failures["tokenizer_config.json"] = status
    with pytest.raises(AssinError, match=f"answered {status}"):
        encoder("lab/tiny")
    hub.failures.clear()
    assert_is_the_cased_model("lab/tiny")


def test_another_type_is_refused_before_its_weights_are_downloaded(hub):
    hub.files[f"lab/tiny/resolve/{COMMIT}/config.json"] = b'{"model_type": "t5"}'
    with pytest.raises(AssinError, match="of type 't5'"):
        encoder("lab/tiny")
    assert not any("pytorch_model" in path for path, _ in hub.requests)


def test_an_earlier_releases_download_is_found_and_completed(hub, bare_machine, monkeypatch):
    """That release took a 429 for a missing tokenizer_config.json."""
    downloads, names = bare_machine / "downloads", ["config.json", "pytorch_model.bin", "vocab.txt"]
    shutil.copytree(
        TINY_ENCODER,
        downloads / f"lab--tiny-{COMMIT[:12]}",
        ignore=shutil.ignore_patterns("tokenizer*"),
    )
    (downloads / "hub").mkdir()
    (downloads / "hub" / f"{digest('lab/tiny')}.json").write_text(json.dumps([COMMIT, names]))
    with monkeypatch.context() as patch, collected() as notices:
        patch.setenv("HF_HUB_OFFLINE", "1")
        assert list(encoder("lab/tiny").transformer.files.paths) == names
    assert "as it was downloaded earlier" in str(notices[0])
    hub.files[f"lab/tiny/resolve/{COMMIT}/pytorch_model.bin"] = b"must not be fetched again"
    assert_is_the_cased_model("lab/tiny")


@pytest.mark.parametrize("file", ["config.json", "pytorch_model.bin"])
def test_a_hub_that_is_busy_for_a_moment_is_asked_again(hub, file):
    class Sometimes(dict):
        def get(self, name):
            self[name] = super().get(name, 0) + 1
            return 429 if name == file and self[name] % 3 == 1 else None

    hub.failures = Sometimes()
    assert_is_the_cased_model("lab/tiny")


def test_offline_mode_is_named(hub, monkeypatch):
    monkeypatch.setenv("TRANSFORMERS_OFFLINE", "1")
    with pytest.raises(AssinError, match="TRANSFORMERS_OFFLINE is set"):
        encoder("lab/tiny")
    assert not hub.requests
