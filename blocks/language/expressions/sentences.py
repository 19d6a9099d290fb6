"""Julep's `nlp` and `chunk_doc`, by spaCy, which is an optional extra."""

from functools import cache
from importlib.util import find_spec
from typing import Any

from blocks.language.expressions.limits import ExpressionError, LimitError, current

FUNCTIONS = ("nlp", "chunk_doc")
NOT_INSTALLED = "nlp and chunk_doc need spaCy. Install Blockwright's nlp extra."
MODEL = "en_core_web_sm"
MAX_LENGTH = 200_000
MAX_LENGTH_WITH_MODEL = 20_000
FACTS = "text i idx lower_ whitespace_ is_alpha is_digit is_punct is_space is_stop like_num"
FACTS += " like_url like_email"
FACTS_OF_THE_MODEL = "lemma_ pos_ tag_ dep_ ent_type_"


class Token(dict[str, Any]):
    def __str__(self) -> str:
        return str(self["text"])


class Span(list[Token]):
    """A document, a sentence or a name. As in spaCy, it is a list of its tokens."""

    text: str
    label_: str
    sents: list["Span"]
    _entities: list["Span"] | None = None

    def __str__(self) -> str:
        return self.text

    @property
    def ents(self) -> list["Span"]:
        if self._entities is None:
            raise ExpressionError(f"Finding names takes spaCy's model {MODEL}. Install it.")
        return self._entities


def is_installed() -> bool:
    return bool(find_spec("spacy"))


@cache
def _pipeline(with_model: bool) -> Any:
    if not is_installed():
        raise ExpressionError(NOT_INSTALLED)
    import spacy

    if with_model:
        return spacy.load(MODEL)
    pipeline = spacy.blank("en")
    pipeline.add_pipe("sentencizer")
    return pipeline


def _parsed(text: str, with_model: bool) -> Any:
    longest = MAX_LENGTH_WITH_MODEL if with_model else MAX_LENGTH
    if len(text) > longest:
        raise LimitError(f"This text is longer than the limit of {longest:,} characters.")
    with current.get().off_the_clock():
        pipeline = _pipeline(with_model)
    return pipeline(text)


def nlp(text: str) -> Span:
    with_model = bool(find_spec(MODEL))
    document = _parsed(text, with_model)
    names = f"{FACTS} {FACTS_OF_THE_MODEL if with_model else ''}".split()
    tokens = [Token({name: getattr(token, name) for name in names}) for token in document]

    def span_of(part: Any) -> Span:
        span = Span(tokens[part.start : part.end])
        span.text, span.label_, span.sents = part.text, part.label_, [span]
        return span

    whole = span_of(document[:])
    whole.text, whole.sents = document.text, list(map(span_of, document.sents))
    whole._entities = list(map(span_of, document.ents)) if with_model else None
    return whole


def chunk_doc(text: str, sentences: int = 15) -> list[str]:
    if sentences < 1:
        raise ValueError("A chunk has at least one sentence.")
    found = [it.text.strip() for it in _parsed(text, False).sents if it.text.strip()]
    return [" ".join(found[at : at + sentences]) for at in range(0, len(found), sentences)]
