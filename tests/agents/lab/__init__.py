"""Runs real agents against a scripted model, each person in a scratch home."""
