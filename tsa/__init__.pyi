from .model import TSA as TSA
from .series.build import build_model as build_model
from .series.repositories import ConceptRepository as ConceptRepository
from .series.repositories import ESAConcepts as ESAConcepts
from .series.repositories import TagConcepts as TagConcepts

__version__: str
