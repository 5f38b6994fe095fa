"""Asks the hub for a model's config and for the sizes of its files. No weights are downloaded."""

import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from huggingface_hub import HfApi, RepoFile, errors
from huggingface_hub.utils.tqdm import disable_progress_bars

from pulumi_inference.facts import sources
from pulumi_inference.reading.errors import LocatedError, without_credentials
from pulumi_inference.reading.files import read_mapping
from pulumi_inference.sizing.hub.files import loaded_bytes
from pulumi_inference.spec.lock import LockedModel

_CONFIG = "config.json"
_MAX_ITEMS = 256


class HubError(Exception):
    """A request to the hub failed. The message says why, and what to do."""


class HubModel(NamedTuple):
    """A model as the hub describes it."""

    facts: LockedModel
    file_sizes: dict[str, int]
    needs_token: bool


def _trimmed(config: dict[str, Any]) -> dict[str, Any]:
    """Removes the large values that no check reads, such as the modules that a quantisation skips."""
    return {
        key: _trimmed(value) if isinstance(value, dict) else value
        for key, value in config.items()
        if not (isinstance(value, list | dict) and len(value) > _MAX_ITEMS)
        and key not in ("id2label", "label2id", "ignore", "modules_to_not_convert", "task_specific_params")
    }


def _read_config(api: HfApi, repository: str, revision: str) -> dict[str, Any]:
    problems: list[LocatedError] = []
    with tempfile.TemporaryDirectory() as folder:
        file = api.hf_hub_download(repository, _CONFIG, revision=revision, cache_dir=folder)
        config = read_mapping(Path(file), problems).value
    if problems:
        raise HubError(f"its {_CONFIG} cannot be read: {problems[0].message}")
    return _trimmed(config)


def _describe(repository: str, revision: str | None) -> HubModel:
    api = HfApi()
    info = api.model_info(repository, revision=revision, timeout=30)
    commit = str(info.sha)
    entries = api.list_repo_tree(repository, revision=commit, recursive=True)
    sizes = {entry.path: entry.size for entry in entries if isinstance(entry, RepoFile)}
    # An adapter has none.
    config = _read_config(api, repository, commit) if _CONFIG in sizes else {}
    facts = LockedModel.model_construct(
        revision=commit,
        weight_bytes=loaded_bytes(sizes, config),
        download_bytes=sum(sizes.values()),
        config=config,
    )
    return HubModel(facts, sizes, needs_token=bool(info.gated or info.private))


def describe(uri: str) -> HubModel:
    """Raises HubError. The token and the hub's address come from where `huggingface_hub` finds them."""
    if not (parts := sources.HUB_URI.fullmatch(uri)):
        raise HubError("is not of the form hf://owner/name or hf://owner/name:revision")
    disable_progress_bars()
    try:
        return _describe(parts["repository"], parts["revision"] or None)
    except errors.GatedRepoError:
        message = "is gated. Accept its licence on the hub, and set HF_TOKEN to a token of that account"
    except errors.RepositoryNotFoundError:
        message = "is not on the hub. Check its name; for a private model, set HF_TOKEN"
    except errors.RevisionNotFoundError:
        message = f"the hub has no revision {parts['revision']!r} of this model"
    except errors.HFValidationError as error:
        message = f"is not a valid repository name: {error}"
    except errors.HfHubHTTPError as error:
        message = f"the hub answered with status {error.response.status_code}"
    except HubError:
        raise
    except Exception as error:
        # Which library makes the connection, and so its errors, differs between releases.
        reason = without_credentials(str(error).partition("\n")[0])
        message = f"the hub cannot be reached ({reason}). Check the network, HTTPS_PROXY and HF_ENDPOINT"
    raise HubError(message)
