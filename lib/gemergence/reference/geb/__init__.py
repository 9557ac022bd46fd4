"""Geb's decoding, development and neuron in plain Python, a page for each.

These are the definitions: the tests hold the compiled model, `gemergence.models.geb`, equal to
them. Where the paper is silent, they follow Channon's later program, Geb v08b3.

References
----------
Channon, A. D. and Damper, R. I. (1998). The evolutionary emergence of socially intelligent agents.
In *Socially Situated Intelligence: a workshop held at SAB’98*, 41–49.
"""

from gemergence.reference.geb.decoding import Rule, decode
from gemergence.reference.geb.development import Network, Node, develop
from gemergence.reference.geb.neuron import update_neurons

__all__ = ["Network", "Node", "Rule", "decode", "develop", "update_neurons"]
