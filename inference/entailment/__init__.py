"""Whether one text follows from another, by a multilingual model that runs on the CPU, in the worker only."""

from inference.entailment.entailer import Entailer, Inference, Pair
from inference.entailment.lifetime import Availability, availability, infer_if_ready, is_loadable, is_off
