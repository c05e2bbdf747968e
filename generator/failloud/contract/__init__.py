"""Data contracts, each read into the same rules."""

from failloud.contract.load import find_contracts, read_contracts
from failloud.contract.model import Consumer, Contract, Owner

__all__ = ["Consumer", "Contract", "Owner", "find_contracts", "read_contracts"]
