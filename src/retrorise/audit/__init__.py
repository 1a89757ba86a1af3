"""Tests of explanations, on real agents and games."""
