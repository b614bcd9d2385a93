import errno
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import gguf
import pytest

from indict.models.embedded import describe_embedded, start_embedded
from indict.models.embedded.weights import DEFAULT_MODEL, FALLBACK_MODEL, get_weights
from indict.schema.errors import InputError, ServiceError
from tests.models.embedded.stand_ins import tiny_llama

DEFAULT_REPO = DEFAULT_MODEL.partition(":")[0]
PARTS = ["m-q4_k_m-00001-of-00002.gguf", "m-q4_k_m-00002-of-00002.gguf"]


def test_default_is_downloaded_once_and_then_starts_without_the_hub(hub, tiny_gguf, servers):
    hub.repos[DEFAULT_REPO] = {"m-q4_k_m.gguf": tiny_gguf.read_bytes()}
    assert "will be downloaded" in describe_embedded(None)
    assert hub.requests == []
    get_weights(None)
    hub.requests.clear()
    assert "on disk" in describe_embedded(None)
    assert not servers
    assert start_embedded(None).name == DEFAULT_MODEL
    assert hub.requests == []


def test_download_shows_its_size_and_progress_and_nothing_else(hub, capfd, caplog):
    hub.repos["a/b"] = {"m.gguf": bytes(25_000_000)}
    get_weights("a/b")
    out, err = capfd.readouterr()
    first, *progress = err.splitlines()
    assert first.startswith("Downloading a/b (25 MB)")
    assert progress[-1] == "  100% of 25 MB"
    assert all(line.endswith("% of 25 MB") for line in progress)
    assert (out, caplog.text) == ("", "")


@pytest.mark.parametrize(
    ("model", "files", "wanted"),
    [
        ("a/b", ["m-q2_k.gguf", *PARTS, "m-q4_k_m.gguf"], ["m-q4_k_m.gguf"]),
        ("a/b", ["m-q8_0.gguf", *reversed(PARTS)], PARTS),
        ("a/b", ["mmproj-q4_k_m.gguf", "only.gguf"], ["only.gguf"]),
        ("a/b:Q4_0", ["m-IQ4_0.gguf", "m-Q4_0_4_4.gguf", "model.Q4_0.gguf"], ["model.Q4_0.gguf"]),
    ],
)
def test_only_the_files_of_one_model_are_downloaded(hub, model, files, wanted):
    hub.repos["a/b"] = {name: name.encode() for name in files}
    assert get_weights(model).path.name == wanted[0]
    assert hub.downloaded == wanted


def test_interrupted_download_of_a_split_model_is_completed(hub):
    hub.repos["a/b"] = {name: name.encode() for name in PARTS}
    second = get_weights("a/b").path.with_name(PARTS[1])
    second.resolve().unlink()
    second.unlink()
    get_weights("a/b")
    assert hub.downloaded == [*PARTS, PARTS[1]]


@pytest.mark.parametrize("listed", [False, True])
def test_refused_default_falls_back_and_says_so(hub, listed):
    hub.repos[FALLBACK_MODEL] = tiny_llama()
    if listed:
        hub.repos[DEFAULT_REPO], hub.refuses_files_of = {"m-q4_k_m.gguf": b"x"}, DEFAULT_REPO
    embedded = start_embedded(None)
    assert (embedded.name, embedded.too_small) == (FALLBACK_MODEL, True)
    assert f"refused {DEFAULT_REPO} (HTTP 403)" in embedded.notice
    assert "too small to review code" in embedded.notice


def test_outage_falls_back_only_when_the_fallback_is_cached(hub):
    hub.repos[FALLBACK_MODEL] = tiny_llama()
    hub.failure = 503, b""
    with pytest.raises(ServiceError, match=f"could not be reached for {DEFAULT_REPO}"):
        get_weights(None)
    hub.failure = None
    get_weights(FALLBACK_MODEL)
    hub.__exit__()
    weights = get_weights(None)
    assert weights.name == FALLBACK_MODEL
    assert "could not be reached" in weights.why_fallback


def test_named_model_never_falls_back(hub):
    hub.repos[FALLBACK_MODEL] = tiny_llama()
    with pytest.raises(ServiceError, match=r"refused .*HF_TOKEN"):
        start_embedded(DEFAULT_MODEL)
    assert hub.downloaded == []


def test_racing_starts_convert_once(hub, capfd):
    hub.repos["a/b"] = tiny_llama()
    get_weights("a/b").path.unlink()
    capfd.readouterr()
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(get_weights, ["a/b"] * 3))) == 1
    assert capfd.readouterr().err.count("Converting") == 1


@pytest.mark.parametrize(
    ("model", "files", "cause"),
    [
        ("a/b:q2_k", {"m-q8_0.gguf": b"x"}, "no q2_k file.*m-q8_0.gguf"),
        ("a/b", {"README.md": b"x"}, "neither a GGUF"),
        ("a/b:q2_k", tiny_llama(), "converts only to"),
        ("a/b", tiny_llama(model_type="gpt2"), "not Llama or Granite"),
        ("a/b", tiny_llama(model_type="granite"), "attention_multiplier"),
        ("a/b", tiny_llama(rope_scaling={"rope_type": "llama3"}), "RoPE"),
        ("a/b", tiny_llama() | {"tokenizer.json": b"{}"}, "tokenizer"),
        ("a/b", tiny_llama() | {"model.safetensors": b"cut short"}, "not as expected"),
        ("a/b--c", {}, "not a valid repository"),
    ],
)
def test_unusable_repository_is_an_input_error(hub, model, files, cause):
    hub.repos["a/b"] = files
    with pytest.raises(InputError, match=cause):
        start_embedded(model)


def test_granite_is_converted_with_its_scales_and_loads(hub):
    hub.repos["a/b"] = tiny_llama(
        model_type="granite",
        attention_multiplier=0.125,
        embedding_multiplier=12,
        residual_multiplier=0.25,
        logits_scaling=8.0,
    )
    fields = gguf.GGUFReader(get_weights("a/b").path).fields
    keys = ("attention.scale", "embedding_scale", "residual_scale", "logit_scale")
    assert [fields[f"granite.{key}"].contents() for key in keys] == [0.125, 12, 0.25, 8]
    assert start_embedded("a/b").context_tokens == 1024


def test_download_that_cannot_fit_is_not_begun(hub, monkeypatch):
    hub.repos[DEFAULT_REPO] = {"m-q4_k_m.gguf": bytes(2_000_000)}
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1_000_000))
    with pytest.raises(ServiceError, match=r"needs 2 MB.*1 MB free"):
        get_weights(None)
    assert hub.downloaded == []


def test_disk_that_fills_during_conversion_leaves_no_half_model(hub, monkeypatch, tmp_path):
    def fill(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    hub.repos["a/b"] = tiny_llama()
    monkeypatch.setattr(gguf.GGUFWriter, "write_tensor_data", fill)
    with pytest.raises(ServiceError, match="disk filled up"):
        get_weights("a/b")
    assert {path.suffix for path in (tmp_path / "cache/indict/models").iterdir()} <= {".lock"}
