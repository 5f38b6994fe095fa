"""MindIE Motor on Ascend NPUs, as an InferServiceSet."""
