"""What each value of the alignment in tuned.json means."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from esa_lucene.base.errors import InputError
from esa_lucene.base.settings import Count, Power, Settings, Share, Weight


@dataclass(frozen=True)
class Network:
    """One hidden layer of rectified units. A feature that `inputs` does not name is unused."""

    inputs: dict[str, list[float]]
    """Each feature's weight in each hidden unit. The feature "bias" is always 1."""
    outputs: list[list[float]]
    """For each output: the weight of each hidden unit, and then a bias."""

    def __post_init__(self) -> None:
        sizes = {*map(len, self.inputs.values()), *(len(row) - 1 for row in self.outputs)}
        if "bias" not in self.inputs or len(sizes) != 1:
            raise InputError(
                "A network needs a bias, and a weight for each hidden unit in each row."
            )


@dataclass(frozen=True)
class AlignmentSettings(Settings):
    """The first three are fitted to ratings."""

    match: Network
    """From the features of two words to the logit of their match."""
    weight: Network
    """From a word's features to its weights when matched and when left over, as logits."""
    penalties: dict[str, Weight]
    """Each kind of conflict multiplies a score by exp(-penalty)."""
    idf_unit: Annotated[float, Meta(ge=1, le=100)]
    most_idf: Weight
    """The networks see a word's idf in this unit, and no higher than this."""
    usual_letters: Count
    most_letters: Count
    """They see the logarithm of its length over the usual one, up to the longest."""
    usual_length: Count
    length_range: tuple[Count, Count]
    """The same for a text's content words. Few rated texts lie outside this range."""
    synsets: Count
    """How many of its heaviest synsets a word's vector keeps."""
    senses: Count
    """How many of a word's most frequent senses count."""
    sense_power: Power
    """A relation's strength is the product of the two senses' shares of use, to this power."""
    least_synonym: Share
    least_antonym: Share
    """From these strengths, words count as partners or as opposites in finding conflicts."""
    least_likeness: Share
    """From this root of their cosine, words are like surroundings for a conflict."""
    least_match: Annotated[float, Meta(ge=0, lt=1)]
    """Taken off each match, so that chance likenesses add nothing."""
    least_weight: Annotated[float, Meta(gt=0, lt=1)]
    """A content word's weights lie between this and 1."""
    function_scale: Annotated[float, Meta(gt=0, le=1)]
    """A function word's weights are this much of a content word's."""
    function_prior: Annotated[float, Meta(gt=0, le=100)]
    """Lets function words count where two texts have no other words."""
    least_penalty: Weight
    """A fit keeps this much for a negation, other numbers or opposites, which ratings neglect."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if (len(self.match.outputs), len(self.weight.outputs)) != (1, 2):
            raise InputError("The network `match` needs one output, and `weight` two.")
