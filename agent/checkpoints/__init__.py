"""Reading any graph's checkpoints without its code: a graph of your own, or another app's."""
