"""Which classes a checkpoint may name. It can never name a function, or cause an import."""

import sys
from collections.abc import Callable
from dataclasses import is_dataclass
from enum import Enum

from pydantic import BaseModel, SecretBytes, SecretStr

from ...threads.langgraph_internals import Compiled, declared_classes
from .explain import is_own_file


def is_data_class(module: str, name: str) -> bool:
    """For the checkpoints that the graph itself wrote."""
    found = vars(sys.modules[module]).get(name) if module in sys.modules else None
    kinds = (BaseModel, Enum, tuple, SecretStr, SecretBytes)
    return isinstance(found, type) and (is_dataclass(found) or issubclass(found, kinds))


def classes_of(graph: Compiled) -> Callable[[str, str], bool]:
    """For checkpoints from elsewhere: those that its state declares, or the user's files define."""
    declared = declared_classes(graph)

    def is_own(module: str, name: str) -> bool:
        if not is_data_class(module, name) or vars(sys.modules[module])[name].__module__ != module:
            return False
        return is_own_file(getattr(sys.modules[module], "__file__", None) or "<")

    return lambda module, name: (module, name) in declared or is_own(module, name)
