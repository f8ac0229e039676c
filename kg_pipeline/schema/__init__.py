"""Schemas: which entity types and relations a graph has, and which model labels map to them."""
