"""Any Hugging Face encoder, told each token's letter case."""

from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from kg_model.windows import N_CASES, Batch

# Safetensors only: pickled weights are never fetched.
_FILES = [
    "config.json",
    "model*.safetensors*",
    "tokenizer*",
    "special_tokens_map.json",
    "vocab.*",
    "merges.txt",
]


def fetch_encoder(name: str, revision: str | None) -> Path:
    """The encoder's folder. The network is used only when the cache lacks it."""
    if Path(name).is_dir():
        return Path(name)
    try:
        cached = Path(
            snapshot_download(name, revision=revision, allow_patterns=_FILES, local_files_only=True)
        )
        if any(cached.glob("*.safetensors")):
            return cached
    except LocalEntryNotFoundError:
        pass
    return Path(snapshot_download(name, revision=revision, allow_patterns=_FILES))


class Encoder(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.transformer = AutoModel.from_pretrained(folder, use_safetensors=True, dtype=torch.float32)
        self.width: int = self.transformer.config.hidden_size
        # Frozen, the largest tensor need not be stored, and words unseen in training keep their place.
        words = self.transformer.get_input_embeddings().requires_grad_(False)
        if getattr(self.transformer, "pooler", None) is not None:
            self.transformer.pooler.requires_grad_(False)
        self.cases = nn.Embedding(N_CASES, words.embedding_dim)
        nn.init.zeros_(self.cases.weight)

    def forward(self, batch: Batch) -> Tensor:
        """[rows, length, width], in float32."""
        embedded = self.transformer.get_input_embeddings()(batch.token_ids) + self.cases(batch.cases)
        return self.transformer(inputs_embeds=embedded, attention_mask=batch.mask).last_hidden_state.float()
