"""Receipts, exposure and outcomes."""

from recall.models.outcomes import Outcome, OutcomeStatus, Result
from recall.models.receipts import Channel, Delivery, Exposure, Receipt
