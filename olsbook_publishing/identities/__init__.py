"""The identities of matrix calculus, in one table that feeds the identity sheet and its test."""

from olsbook_publishing.identities.entry import Condition, Identity
from olsbook_publishing.identities.table import GROUPS

__all__ = ["GROUPS", "Condition", "Identity"]
