import pytest
import torch
from tokenizers import Tokenizer
from tokenizers.implementations import SentencePieceBPETokenizer
from transformers import BertConfig, BertModel, RobertaConfig, RobertaModel

from kg_model import Extractor
from kg_model.datasets.locating import NamedTriple, locate
from kg_model.scripts import is_english
from kg_model.storage import load_network, new_network, trained_tensors
from kg_model.training import plan
from kg_model.training.alignment import align, count_unreachable
from kg_model.training.fitting import split_off_dev
from kg_model.training.plan import Choices, make_plan
from kg_model.windows import WindowCutter
from tests.tiny_model import make_encoder, make_examples, tiny_config


def test_labels_that_the_tagger_could_not_reach_change_the_plan(tiny_encoder):
    long = " ".join(["York"] * 40)
    examples = [
        locate("Samuel lives in Oslo", [NamedTriple("Sam", "lives", "Oslo")]),
        locate(f"Sam lives in {long}", [NamedTriple("Sam", "lives", long)]),
        locate("New York", [NamedTriple("New York", "in", "York"), NamedTriple("York", "is", "York")]),
    ]
    assert count_unreachable(examples, new_network(tiny_config(tiny_encoder))) == 2
    network, aligned, _, remarks = make_plan(examples, Choices(encoder=str(tiny_encoder)))
    assert count_unreachable(aligned, network) == 0
    assert aligned[0].facts[0].subject.text == "Samuel" and "'Sam' to 'Samuel'" in remarks[-1]
    config = network.config
    assert config.nested_mentions and config.reflexive and config.mention_types == ("Entity",)


def test_a_chinese_name_can_end_inside_what_was_one_token():
    source = SentencePieceBPETokenizer()
    source.train_from_iterator(["鲁迅生于绍兴。"] * 3, show_progress=False)
    examples = [locate("鲁迅生于绍兴。", [NamedTriple("鲁迅", "born", "绍兴")])]
    whole, split = (WindowCutter(Tokenizer.from_str(source.to_str()), 32, x) for x in (False, True))
    assert align(examples, whole).widened
    assert align(examples, split).examples == examples


@pytest.mark.parametrize(("kind", "config"), [(BertModel, BertConfig), (RobertaModel, RobertaConfig)])
def test_windows_keep_to_a_short_encoders_limit(tmp_path, kind, config):
    make_encoder(tmp_path)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    kind(config(vocab_size=40, max_position_embeddings=24, **sizes)).save_pretrained(tmp_path)
    network = new_network(tiny_config(tmp_path)).eval()
    assert len(Extractor(network).extract(["Sam lives in Oslo and " * 20])) == 1


def test_a_large_encoder_gets_an_adapter_and_is_not_stored(tiny_encoder, monkeypatch):
    monkeypatch.setattr(plan, "_LARGE_ENCODER", 1000)
    network = make_plan(make_examples(20, 0), Choices(encoder=str(tiny_encoder))).network
    parts = {name.split(".")[1] for name in trained_tensors(network) if name.startswith("encoder.")}
    assert parts == {"cases", "adapters"}


def test_many_relations_get_a_low_rank_kernel(tiny_encoder, monkeypatch):
    monkeypatch.setattr(plan, "_KERNEL_PARAMETERS", 2 * 32 * 2 * 20)
    assert (
        make_plan(make_examples(20, 0), Choices("redn", str(tiny_encoder))).network.config.kernel_rank == 20
    )


def test_a_start_model_hands_over_its_tagger_and_the_labels_that_match(tiny_model):
    labels = [NamedTriple("Sam", "Resides In", "Oslo", "PER", "City"), NamedTriple("Sam", "adores", "Oslo")]
    choices = Choices(start_from=str(tiny_model), synonyms={"resides_in": "lives"})
    network, source = (
        make_plan([locate("Sam lives in Oslo", labels)], choices).network,
        load_network(tiny_model),
    )
    assert (network.config.relations, network.config.mention_types) == (
        ("Resides In", "adores"),
        ("City", "PER"),
    )
    assert torch.equal(network.mentions.types.weight[1], source.mentions.types.weight[0])
    (found,) = Extractor(network.eval()).extract(["Omar lives in Lima."])
    assert ("Omar", "Resides In", "Lima") in {(s.text, r, o.text) for s, r, o, _ in found.triples}


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("The bank was founded by Ana Ruiz.", True),
        ("Die Bank wurde 1990 in Berlin von Ana Ruiz gegründet.", False),
        ("鲁迅是 The True Story of Ah Q 的作者", False),
    ],
)
def test_english_is_told_from_other_languages(text, english):
    assert is_english([text]) == english


def test_the_dev_split_is_seeded_and_shares_no_text():
    examples = make_examples(300, 0)
    train, dev = split_off_dev(examples, seed=0)
    assert len(train) + len(dev) == 300 and not {e.text for e in train} & {e.text for e in dev}
    assert split_off_dev(examples, seed=0)[1] == dev != split_off_dev(examples, seed=1)[1]
