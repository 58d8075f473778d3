"""Readers for the stores of CodeDecay, teaAgent and Reasonix."""
