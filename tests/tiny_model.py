"""A real, very small model: a random two-layer encoder, trained on made-up sentences in seconds."""

import random

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from kg_model.config import ModelConfig
from kg_model.records import Example, Triple, mention_at
from kg_model.storage import new_network
from kg_model.training.trainer import TrainingSettings, train

PEOPLE = ["Ana Ruiz", "Tom Beck", "Li Wei", "Omar", "Ida Berg", "Sam"]
PLACES = ["Lima", "Leeds", "New York", "Oslo", "Cairo"]
VERBS = {"was born in": "born", "lives in": "lives", "visited": None}


def make_encoder(folder):
    words = dict.fromkeys(" ".join(["[UNK] [CLS] [SEP] and .", *PEOPLE, *PLACES, *VERBS]).split())
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return folder


def make_examples(count, seed):
    """One or two clauses, each with its own subject and object."""
    generator = random.Random(seed)
    examples = []
    for _ in range(count):
        text, mentions, triples = "", [], []
        for person, place in zip(
            generator.sample(PEOPLE, generator.randint(1, 2)), generator.sample(PLACES, 2), strict=False
        ):
            verb = generator.choice(list(VERBS))
            start = len(text := text and f"{text} and ")
            text += f"{person} {verb} {place}"
            subject = mention_at(text, start, start + len(person), "Person")
            object_ = mention_at(text, len(text) - len(place), len(text), "Place")
            mentions += [subject, object_]
            triples += [Triple(subject, VERBS[verb], object_)] if VERBS[verb] else []
        examples.append(Example(f"{text}.", tuple(mentions), tuple(triples)))
    return examples


def tiny_config(encoder, **fields):
    return ModelConfig(
        encoder=str(encoder),
        relations=("born", "lives"),
        mention_types=("Person", "Place"),
        head_width=32,
        window_tokens=64,
        **fields,
    )


def train_tiny(encoder, folder, epochs, seed=0, **fields):
    config = tiny_config(encoder, **fields)
    settings = TrainingSettings(
        epochs, batch_tokens=256, encoder_rate=2e-3, head_rate=1e-2, evaluations=2, seed=seed
    )
    return train(new_network(config), make_examples(300, 0), make_examples(50, 1), folder, settings, "cpu")
