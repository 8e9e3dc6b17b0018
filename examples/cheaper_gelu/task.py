"""DistilGPT2's perplexity on the prose of Python's own help pages. It needs `pip install transformers`."""

from pydoc_data.topics import topics

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "distilbert/distilgpt2"  # or a folder that holds a GPT-2
TOKENS = 64
EXAMPLES = 100

metric = "perplexity"


class Logits(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gpt2 = AutoModelForCausalLM.from_pretrained(MODEL)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.gpt2(tokens[None], use_cache=False).logits[0]


def get_model() -> torch.nn.Module:
    return Logits()


def get_examples() -> list[tuple[torch.Tensor, torch.Tensor]]:
    """Passages from far apart, since the interval takes the examples to be independent."""
    text = " ".join(" ".join(topics.values()).split())
    tokens = torch.tensor(AutoTokenizer.from_pretrained(MODEL)(text, verbose=False).input_ids)
    return [(part[:TOKENS], part[1 : TOKENS + 1]) for part in tokens.tensor_split(EXAMPLES)]


def score(logits: torch.Tensor, following: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.cross_entropy(logits, following)
