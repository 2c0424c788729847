"""Attacked sets, and what a corrector does with them. The attackers are plugins."""
