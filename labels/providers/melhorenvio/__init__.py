"""Melhor Envio; see docs/providers/melhorenvio.md."""
