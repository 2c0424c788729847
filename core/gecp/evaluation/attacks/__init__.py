"""Builds attacked sets, and scores correctors on them. The attackers are plugins."""
