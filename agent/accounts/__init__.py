"""Tenants and users, and the keys that keep their data apart."""
