"""Saliency maps from arrays and a Q-function alone."""
